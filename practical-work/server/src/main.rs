//! Abacus, an MCP server. `notebooks/server.md` has the stages.

fn main() {
    todo!()
}
