//! An agent's tool calls, as transcript entries and as permission requests.

use std::collections::HashMap;
use std::path::{Component, Path};

use agent_client_protocol::v1::schema::{
    ContentBlock, ToolCall, ToolCallContent, ToolCallId, ToolCallStatus, ToolCallUpdate,
    ToolCallUpdateFields, ToolKind,
};
use api::{self, EntryKind, LogEntry};
use domain::permission::{Request, Wants};
use domain::tools::{self, SERVER};
use serde_json::{Value, json};

/// The limit for a call's description, and for its output. Together they must fit in one line of the transcript.
const MAX_DETAIL_BYTES: usize = 7 * 1024;

/// The calls that have not ended. They are kept because an update or a permission request may carry only an id.
#[derive(Default)]
pub(super) struct ToolCalls(HashMap<ToolCallId, ActiveCall>);

struct ActiveCall {
    call: ToolCall,
    /// The end of what its command has printed.
    output: String,
    /// It calls one of the engine's own MCP tools.
    is_sdlc_tool: bool,
}

impl ToolCalls {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn apply(&mut self, update: ToolCallUpdate) -> &ActiveCall {
        let id = update.tool_call_id;
        let new = || ActiveCall {
            call: ToolCall::new(id.clone(), "Use a tool"),
            output: String::new(),
            is_sdlc_tool: false,
        };
        let active = self.0.entry(id.clone()).or_insert_with(new);
        active.call.update(update.fields);
        active.is_sdlc_tool |= is_sdlc_tool(&active.call, &json!(update.meta));

        // Codex sends a command's output in pieces, beside the protocol's own fields.
        let piece = update.meta.as_ref().and_then(|meta| meta.get("terminal_output_delta")?["data"].as_str());
        let output = &mut active.output;
        output.push_str(piece.unwrap_or_default());
        output.drain(..output.floor_char_boundary(output.len().saturating_sub(MAX_DETAIL_BYTES)));
        active
    }

    /// A transcript entry repeats the whole call, so an update that only adds output makes no entry.
    pub fn entry(&mut self, update: ToolCallUpdate, worktree: &Path) -> Option<LogEntry> {
        let has_changed = update.fields != ToolCallUpdateFields::default();
        let ActiveCall { call, output, .. } = self.apply(update);
        if !has_changed {
            return None;
        }
        let status = match call.status {
            ToolCallStatus::Completed => "completed",
            ToolCallStatus::Failed => "failed",
            ToolCallStatus::InProgress => "in_progress",
            _ => "pending",
        };
        // The worktree is gone by the time that most transcripts are read.
        let shorten = |text: &str| text.trim_end().replace(&format!("{}/", worktree.display()), "./");
        let id = call.tool_call_id.clone();
        let tool = api::ToolCall { id: id.to_string(), title: shorten(&call.title), status: status.into() };
        let text = shorten(&format!("{}\n{output}", describe(call)));
        if matches!(call.status, ToolCallStatus::Completed | ToolCallStatus::Failed) {
            self.0.remove(&id);
        }
        Some(LogEntry { tool: Some(tool), ..LogEntry::new(EntryKind::Tool, text) })
    }

    pub fn permission_request(&mut self, update: ToolCallUpdate, worktree: &Path) -> Request {
        let ActiveCall { call, is_sdlc_tool, .. } = self.apply(update);
        let wants = if *is_sdlc_tool { Wants::OwnTool } else { wants(call, worktree) };
        Request { title: call.title.clone(), detail: describe(call), wants }
    }
}

pub(super) fn text(block: &ContentBlock) -> Option<&str> {
    match block {
        ContentBlock::Text(content) => Some(&content.text),
        _ => None,
    }
}

/// Each agent marks an MCP call in its own way. The checks are for Claude, Gemini, Qwen, Vibe, Codex and
/// opencode, in this order. A shell command's title is never trusted, since the model chooses it.
fn is_sdlc_tool(call: &ToolCall, meta: &Value) -> bool {
    let is_tool = |name: Option<&str>, prefix: String| name?.strip_prefix(&prefix).map(tools::exists);
    meta["claudeCode"]["mcpServer"]["name"] == SERVER
        || meta["gemini-cli"]["mcp"]["server_name"] == SERVER
        || is_tool(meta["toolName"].as_str(), format!("mcp__{SERVER}__")) == Some(true)
        || is_tool(meta["tool_name"].as_str(), format!("mcp_{SERVER}.")) == Some(true)
        || (meta["is_mcp_tool_call"] == true
            && call.raw_input.as_ref().is_some_and(|it| it["server"] == SERVER))
        || (call.kind == ToolKind::Other && is_tool(Some(&call.title), format!("{SERVER}_")) == Some(true))
}

fn command(call: &ToolCall) -> Option<String> {
    // Gemini gives a command only as the title.
    let Some(input) = &call.raw_input else {
        return (call.kind == ToolKind::Execute).then(|| call.title.clone());
    };
    // Cline gives several at once.
    if let Some(scripts) = input["commands"].as_array() {
        return Some(scripts.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(" && "));
    }
    match input.get("command").or(input.get("cmd"))? {
        Value::String(script) => Some(script.clone()),
        Value::Array(words) => match words.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?[..] {
            ["sh" | "bash" | "zsh" | "/bin/sh" | "/bin/bash" | "/bin/zsh", "-c" | "-lc", script] => {
                Some(script.to_owned())
            }
            ref words => {
                Some(words.iter().map(|word| api::text::shell_word(word)).collect::<Vec<_>>().join(" "))
            }
        },
        _ => None,
    }
}

fn wants(call: &ToolCall, worktree: &Path) -> Wants {
    let edited = call.content.iter().filter_map(|content| match content {
        ToolCallContent::Diff(diff) => Some(&diff.path),
        _ => None,
    });
    let mut paths: Vec<&Path> =
        call.locations.iter().map(|it| &it.path).chain(edited).map(|it| it.as_path()).collect();
    // Cline names its files only in its input.
    if let Some(input) = call.raw_input.as_ref().filter(|_| paths.is_empty()) {
        let files = input["files"].as_array().into_iter().flatten();
        paths.extend(files.chain([input]).filter_map(|file| file["path"].as_str()).map(Path::new));
    }
    let directory =
        call.raw_input.as_ref().and_then(|input| input.get("cwd").or(input.get("workdir"))?.as_str());
    if !paths.iter().copied().chain(directory.map(Path::new)).all(|path| is_inside(path, worktree)) {
        return Wants::SomethingElse;
    }
    match call.kind {
        ToolKind::Execute => command(call).map_or(Wants::SomethingElse, Wants::Command),
        ToolKind::Read | ToolKind::Search | ToolKind::Edit | ToolKind::Delete | ToolKind::Move
            if !paths.is_empty() =>
        {
            Wants::WorktreeFiles
        }
        _ => Wants::SomethingElse,
    }
}

/// The file need not exist yet, so links are followed in the longest part of the path that does.
fn is_inside(path: &Path, worktree: &Path) -> bool {
    let path = worktree.join(path);
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
    path.components().all(|part| part != Component::ParentDir)
        && !path.starts_with(worktree.join(".git"))
        && existing.and_then(|part| part.canonicalize().ok()).is_some_and(|real| real.starts_with(worktree))
}

fn describe(call: &ToolCall) -> String {
    let mut parts: Vec<_> = command(call).map(|command| format!("$ {command}")).into_iter().collect();
    parts.extend(call.content.iter().filter_map(|content| match content {
        ToolCallContent::Content(content) => text(&content.content).map(str::to_owned),
        ToolCallContent::Diff(diff) => {
            let lines =
                similar::TextDiff::from_lines(diff.old_text.as_deref().unwrap_or_default(), &diff.new_text);
            Some(format!("{}\n{}", diff.path.display(), lines.unified_diff()))
        }
        _ => None,
    }));
    if parts.is_empty() {
        parts.extend(call.locations.iter().map(|location| location.path.display().to_string()));
        parts.extend(call.raw_input.as_ref().map(|input| format!("{input:#}")));
    }
    let mut detail = parts.join("\n");
    if detail.len() > MAX_DETAIL_BYTES {
        detail.truncate(detail.floor_char_boundary(MAX_DETAIL_BYTES));
        detail.push_str("\n… (cut short)");
    }
    detail
}
