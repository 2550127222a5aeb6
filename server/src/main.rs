//! The binary. Besides `sdlc`, it is the supervisor and the Landlock launcher that the runner starts.

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    match &arguments[..] {
        [_, first, rest @ ..] if first == runner::supervisor::ARGUMENT => runner::supervisor::main(rest),
        #[cfg(target_os = "linux")]
        [_, first, rest @ ..] if first == runner::landlock::ARGUMENT => runner::landlock::main(rest),
        _ => sdlc::main(),
    }
}
