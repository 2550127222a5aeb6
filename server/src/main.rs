use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    match &arguments[..] {
        [_, first, rest @ ..] if first == engine::supervisor::ARGUMENT => engine::supervisor::main(rest),
        #[cfg(target_os = "linux")]
        [_, first, rest @ ..] if first == engine::landlock::ARGUMENT => engine::landlock::main(rest),
        _ => sdlc::main(),
    }
}
