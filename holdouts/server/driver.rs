//! The same stages, on other inputs. For an exam, change the number.

#[path = "../../lessons/server/stages/main.rs"]
mod stages;

fn main() {
    stages::hide(0x5eed_7ab1_e500);
    stages::main();
}
