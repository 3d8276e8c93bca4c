//! The command line, with a device that runs our HSAIL through GCC's BRIG front end.

mod agent;

fn main() -> std::process::ExitCode {
    brilgpu::internal::command_line(std::env::args_os(), Some(agent::Agent::open)).into()
}
