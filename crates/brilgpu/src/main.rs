fn main() -> std::process::ExitCode {
    brilgpu::internal::command_line(std::env::args_os(), None).into()
}
