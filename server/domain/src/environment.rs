//! Which of the server's variables reach agents, setup commands, services and gates. Any other needs `passEnv`.

use crate::secrets;
use crate::word_list::is_listed;

// In these lists, `*` stands for any text.
const BASICS: &str = "PATH HOME USER LOGNAME SHELL TMPDIR TZ LANG LC_ALL LC_CTYPE \
    XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_STATE_HOME";
const CERTIFICATES: &str = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE \
    GIT_SSL_CAINFO NIX_SSL_CERT_FILE";
/// Where toolchains and their version managers are.
const TOOLCHAINS: &str = "CARGO_HOME RUSTUP_HOME GOPATH GOROOT GOMODCACHE GOCACHE GOTOOLCHAIN JAVA_HOME \
    GRADLE_USER_HOME ANDROID_HOME SDKMAN_DIR DOTNET_ROOT PYENV_ROOT PYENV_VERSION GEM_HOME GEM_PATH RBENV_ROOT \
    RBENV_VERSION BUNDLE_PATH NVM_DIR FNM_DIR VOLTA_HOME PNPM_HOME BUN_INSTALL ASDF_DIR ASDF_DATA_DIR MISE_*_DIR UV_*_DIR \
    DEVELOPER_DIR SDKROOT";
/// This list and the next match in upper or lower case, since curl and npm read both.
const PROXIES: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY";
const INDEXES: &str = "NO_PROXY NODE_USE_ENV_PROXY NPM_CONFIG_*REGISTRY NPM_CONFIG_*PROXY NPM_CONFIG_CAFILE \
    NPM_CONFIG_USERCONFIG NPM_CONFIG_STRICT_SSL YARN_*REGISTRY* YARN_*PROXY BUN_CONFIG_REGISTRY COREPACK_* \
    PIP_*INDEX* PIP_TRUSTED_HOST PIP_PROXY PIP_CERT PIP_FIND_LINKS PIP_CONFIG_FILE PIP_*TIMEOUT UV_*INDEX* \
    UV_FIND_LINKS UV_NATIVE_TLS UV_SYSTEM_CERTS UV_INSECURE_HOST UV_*MIRROR UV_HTTP_TIMEOUT POETRY_REPOSITORIES_* \
    CARGO_REGISTRIES_*_INDEX CARGO_HTTP_* CARGO_NET_* RUSTUP_DIST_SERVER RUSTUP_UPDATE_ROOT GOPROXY GONOPROXY \
    GOPRIVATE GOSUMDB GONOSUMDB BUNDLE_MIRROR__* MVNW_REPOURL";

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

fn is_for_network(name: &str) -> bool {
    [PROXIES, INDEXES].iter().any(|list| is_listed(list, &name.to_uppercase()))
}

pub type Variables = std::collections::BTreeMap<String, String>;

/// What a command gets of the server's variables.
pub fn inherited(server: &Variables, pass_env: &[String]) -> Variables {
    let is_passed = |name: &str| {
        [BASICS, CERTIFICATES, TOOLCHAINS].iter().any(|list| is_listed(list, name))
            || is_for_network(name)
            || pass_env.iter().any(|passed| passed == name)
    };
    let mut variables = server.clone();
    variables.retain(|name, _| is_passed(name));
    // The engine's tools and a job's services are on this machine, which a proxy could not reach.
    if variables.keys().any(|name| is_listed(PROXIES, &name.to_uppercase())) {
        for names in [["NO_PROXY", "no_proxy"], ["no_proxy", "NO_PROXY"]] {
            let theirs = names.iter().find_map(|name| server.get(*name)).map_or("", String::as_str);
            let mut hosts = Vec::from_iter(theirs.split(',').map(str::trim).filter(|host| !host.is_empty()));
            if hosts != ["*"] {
                hosts.extend(Vec::from_iter(LOOPBACK.into_iter().filter(|host| !hosts.contains(host))));
            }
            variables.insert(names[0].to_owned(), hosts.join(","));
        }
    }
    variables
}

/// The passwords and tokens among the proxy and index variables, which must stay out of logs.
pub fn network_secrets(variables: &Variables) -> Vec<String> {
    let secrets_of = |(name, value): (&String, &String)| match secrets::is_secret_name(name) {
        true => vec![value.clone()],
        false => secrets::in_urls(value),
    };
    variables.iter().filter(|(name, _)| is_for_network(name)).flat_map(secrets_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variables(pairs: &[(&str, &str)]) -> Variables {
        pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    #[test]
    fn index_settings_pass_and_publishing_tokens_do_not() {
        let passed = [
            "CARGO_REGISTRIES_CORP_INDEX",
            "PIP_EXTRA_INDEX_URL",
            "UV_INDEX_CORP_PASSWORD",
            "npm_config_registry",
        ];
        let kept =
            ["CARGO_REGISTRIES_CORP_TOKEN", "UV_PUBLISH_TOKEN", "npm_config_local_prefix", "VIRTUAL_ENV"];
        let server = variables(&Vec::from_iter(passed.iter().chain(&kept).map(|&name| (name, "x"))));
        assert_eq!(Vec::from_iter(inherited(&server, &[]).keys()), passed);
    }

    #[test]
    fn a_proxy_is_never_asked_for_this_machine() {
        let given =
            inherited(&variables(&[("https_proxy", "http://p"), ("NO_PROXY", ".corp, localhost")]), &[]);
        assert_eq!([&given["NO_PROXY"], &given["no_proxy"]], [".corp,localhost,127.0.0.1,::1"; 2]);
    }

    #[test]
    fn a_password_is_masked_however_short_and_the_host_is_not() {
        let server =
            variables(&[("HTTP_PROXY", "a:b@proxy:8"), ("PIP_INDEX_URL", "https://me:long-password@index/")]);
        let mask = secrets::Mask::new(network_secrets(&server));
        assert_eq!(
            mask.whole("https://me:long-password@index/ long-password"),
            "https://[hidden]@index/ [hidden]"
        );
        assert!(!mask.whole("via a:b@proxy:8").contains("a:b"));
    }
}
