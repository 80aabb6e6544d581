//! The same stages, on other inputs. For an exam, change the number.

#[path = "../../lessons/sign-in/stages/main.rs"]
mod stages;

fn main() {
    mcp_lab::driver::hide(0x5eed_5191_4700);
    stages::main();
}
