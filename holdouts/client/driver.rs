//! The same stages, on other inputs. For an exam, change the number.

#[path = "../../lessons/client/stages/main.rs"]
mod stages;

fn main() {
    stages::hide(0x5eed_c11e_4700);
    stages::main();
}
