//! An MCP client: `my-client SERVER TOOL ARGUMENTS`. `notebooks/client.md` has the stages.

fn main() {
    todo!()
}
