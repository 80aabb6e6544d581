//! The same stages, on other inputs. For an exam, change the number.

#[path = "../../lessons/remote/stages/main.rs"]
mod stages;

fn main() {
    mcp_lab::driver::hide(0xabac_05e7_7a11);
    stages::main();
}
