//! Every draft of this tab in this workspace, each under a key that says what it is for.

use std::collections::BTreeMap;

use leptos::prelude::*;

use crate::browser;
use crate::server_fns::ApiResult;

#[derive(Clone, Copy)]
pub(crate) struct Drafts {
    texts: RwSignal<BTreeMap<String, String>>,
    /// The key of a draft, once for each request about it that has no answer yet.
    waiting: RwSignal<Vec<String>>,
    /// What their keys start with in the browser's storage.
    prefix: StoredValue<String>,
}

impl Drafts {
    pub fn provide(workspace: &str) {
        let drafts = Self {
            texts: RwSignal::default(),
            waiting: RwSignal::default(),
            prefix: StoredValue::new(format!("draft {workspace} ")),
        };
        Effect::new(move || drafts.restore());
        provide_context(drafts);
    }

    pub fn current() -> Self {
        expect_context()
    }

    fn restore(self) {
        let Some(storage) = browser::tab_storage() else { return };
        let stored = |index| {
            let name = storage.key(index).ok()??;
            Some((name.strip_prefix(&*self.prefix.read_value())?.to_owned(), storage.get_item(&name).ok()??))
        };
        self.texts.write().extend((0..storage.length().unwrap_or(0)).filter_map(stored));
    }

    pub fn get(self, key: &str) -> Option<String> {
        self.texts.read().get(key).cloned()
    }

    /// The drafts whose keys start with `start`, each with the rest of its key.
    pub fn under(self, start: &str) -> Vec<(String, String)> {
        let rest =
            |(key, text): (&String, &String)| Some((key.strip_prefix(start)?.to_owned(), text.clone()));
        self.texts.read().iter().filter_map(rest).collect()
    }

    /// Replaces a draft with what `change` makes of it. `None` stands for no draft.
    pub fn update(self, key: &str, change: impl FnOnce(Option<String>) -> Option<String>) {
        let Some(old) = self.texts.try_update(|texts| texts.remove(key)) else { return };
        let (new, name) = (change(old), self.prefix.get_value() + key);
        if let Some(storage) = browser::tab_storage() {
            // Text that is too long for the storage must not leave an older version there.
            storage.remove_item(&name).ok();
            new.as_ref().and_then(|text| storage.set_item(&name, text).ok());
        }
        self.texts.write().extend(new.map(|text| (key.to_owned(), text)));
    }

    pub fn requests_for(self, key: &str) -> usize {
        self.waiting.read().iter().filter(|waiting| *waiting == key).count()
    }

    /// Counts `request` under `key` while it runs. A form that is left and opened again still sees it.
    pub async fn count<T>(self, key: String, request: impl Future<Output = T>) -> T {
        self.waiting.try_update(|keys| keys.push(key.clone()));
        let response = request.await;
        self.waiting.try_update(|keys| keys.iter().position(|it| *it == key).map(|index| keys.remove(index)));
        response
    }

    /// Drops the drafts once `request` has succeeded, even if their form is gone by then. One that was edited
    /// meanwhile stays.
    pub fn drop_after<T, F: Future<Output = ApiResult<T>>>(
        self,
        keys: Vec<String>,
        request: F,
    ) -> impl Future<Output = ApiResult<T>> + use<T, F> {
        let sent = untrack(|| Vec::from_iter(keys.into_iter().map(|key| (self.get(&key), key))));
        async move {
            let response = request.await?;
            for (sent, key) in sent {
                self.update(&key, |now| if now == sent { None } else { now });
            }
            Ok(response)
        }
    }
}
