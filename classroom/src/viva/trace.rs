//! Records which statements of a function run in a call.
//!
//! A copy of the student's code is compiled with a marker before each statement and each arm of a
//! `match`. Closures and macros are left as they are, so each counts as a part of its statement.

use anyhow::{Result, anyhow};
use grader::compile::{Compiler, Program, Target};
use grader::course::Lesson;
use grader::report::Place;
use grader::source::{Item, Kind};
use grader::worker::Worker;
use grader::{Grader, Submission};
use serde_json::Value;
use syn::spanned::Spanned;
use syn::{Block, Expr, ImplItem, Signature, Stmt};

/// `syn` recurses on nested code, and needs as much stack here as it has in the grader.
const PARSER_STACK_BYTES: usize = 256 << 20;
const TAKE: &str = "fn __take_markers() -> Vec<usize>";
/// Each marker is kept once, so a long loop uses no more memory than a short one.
const RECORDER: &str = "
static __MARKERS: ::std::sync::Mutex<Vec<usize>> = ::std::sync::Mutex::new(Vec::new());
fn __reached(marker: usize) {
    let mut markers = __MARKERS.lock().unwrap();
    markers.retain(|earlier| *earlier != marker);
    markers.push(marker);
}
fn __take_markers() -> Vec<usize> { ::std::mem::take(&mut *__MARKERS.lock().unwrap()) }
";

#[derive(Clone)]
pub struct Statement {
    /// The line on which it begins.
    pub place: Place,
    /// The nearest `if`, `match` arm, `while` or `let … else` that it is inside.
    pub test: Option<Place>,
    /// Whether it is itself the test of some other statement.
    pub is_test: bool,
    /// Whether it is in a function that the exercise's function calls.
    pub is_in_helper: bool,
}

/// A function, compiled with markers.
pub struct Traced {
    name: String,
    program: Program,
    /// A marker is an index into these.
    statements: Vec<Statement>,
}

impl Traced {
    /// `items` are the function and all that it needs. Returns `None` if the copy does not compile.
    pub fn build(
        grader: &Grader,
        lesson: &Lesson,
        target: &Target,
        items: &[&Item],
    ) -> Result<Option<Traced>> {
        let name = &target.name;
        let (code, statements) = std::thread::scope(|scope| {
            let parser = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES);
            let marked = parser.spawn_scoped(scope, || with_markers(items, name))?;
            marked.join().map_err(|_| anyhow!("it could not be parsed"))
        })?;
        let copy = Submission::from_bytes("traced.rs", (code + RECORDER).as_bytes());
        let compiler = Compiler {
            whole_file: false,
            ..grader.compiler(lesson)
        };
        let targets = [target.clone(), Target::parse(TAKE)?];
        let program = compiler.build(grader.kit.scratch()?, &copy, &targets)?;
        Ok(program.errors.is_empty().then(|| Traced {
            name: name.clone(),
            program,
            statements,
        }))
    }

    /// Lists the statements that ran, in the order in which each last ran. The list is empty unless
    /// the copy returns what the student's own code `returned`.
    pub fn run(&self, arguments: &str, returned: &Value) -> Result<Vec<Statement>> {
        let mut worker = Worker::new(&self.program);
        if worker.call(&self.name, arguments)?.ok().as_ref() != Some(returned) {
            return Ok(Vec::new());
        }
        let markers = worker.call("__take_markers", "[]")?.unwrap_or_default();
        let markers: Vec<usize> = serde_json::from_value(markers).unwrap_or_default();
        let statements = markers.iter().filter_map(|at| self.statements.get(*at));
        Ok(statements.cloned().collect())
    }
}

fn with_markers(items: &[&Item], function: &str) -> (String, Vec<Statement>) {
    let mut code = String::new();
    let mut statements = Vec::new();
    for item in items {
        let mut marker = Marker {
            item,
            function,
            statements: &mut statements,
            insertions: Vec::new(),
            is_in_helper: true,
        };
        // Other kinds may be nested too deeply to parse, and have no statements to mark.
        if matches!(item.kind, Kind::Named | Kind::Attachment)
            && let Ok(parsed) = syn::parse_str(&item.code)
        {
            marker.item(&parsed);
        }
        let mut copied = 0;
        marker.insertions.sort_by_key(|(at, _)| *at);
        for (at, text) in marker.insertions {
            code += &item.code[copied..at];
            code += &text;
            copied = at;
        }
        code += &item.code[copied..];
        code += "\n";
    }
    (code, statements)
}

/// Finds the places for markers in one item.
struct Marker<'a> {
    item: &'a Item,
    function: &'a str,
    statements: &'a mut Vec<Statement>,
    /// Each is a position in the item's code, and the text to put there.
    insertions: Vec<(usize, String)>,
    is_in_helper: bool,
}

impl Marker<'_> {
    fn place(&self, code: &impl Spanned) -> Place {
        let line = self.item.first_line + code.span().start().line - 1;
        self.item.place(line)
    }

    /// Adds a statement, and returns the code that records that it was reached.
    fn marker(&mut self, place: Place, test: Option<&Place>) -> String {
        let mut earlier = self.statements.iter_mut();
        if let Some(outer) = earlier.rfind(|earlier| Some(&earlier.place) == test) {
            outer.is_test = true;
        }
        self.statements.push(Statement {
            place,
            test: test.cloned(),
            is_test: false,
            is_in_helper: self.is_in_helper,
        });
        format!("crate::__reached({}); ", self.statements.len() - 1)
    }

    fn item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Fn(function) => self.body(&function.sig, &function.block),
            syn::Item::Impl(block) => {
                for member in &block.items {
                    if let ImplItem::Fn(method) = member {
                        self.body(&method.sig, &method.block);
                    }
                }
            }
            _ => {}
        }
    }

    fn body(&mut self, signature: &Signature, body: &Block) {
        // A `const fn` may not call the recorder.
        if signature.constness.is_none() {
            let outer = self.is_in_helper;
            self.is_in_helper = signature.ident != self.function;
            self.block(body, None);
            self.is_in_helper = outer;
        }
    }

    fn block(&mut self, block: &Block, test: Option<&Place>) {
        for statement in &block.stmts {
            if let Stmt::Item(item) = statement {
                self.item(item);
                continue;
            }
            let place = self.place(statement);
            let marker = self.marker(place.clone(), test);
            let start = statement.span().byte_range().start;
            self.insertions.push((start, marker));
            match statement {
                Stmt::Expr(expression, _) => self.expression(expression, test),
                Stmt::Local(local) => {
                    if let Some(init) = &local.init {
                        self.expression(&init.expr, test);
                        if let Some((_, otherwise)) = &init.diverge {
                            self.expression(otherwise, Some(&place));
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn expression(&mut self, expression: &Expr, test: Option<&Place>) {
        match expression {
            Expr::If(branch) => {
                let place = self.place(branch);
                self.block(&branch.then_branch, Some(&place));
                if let Some((_, otherwise)) = &branch.else_branch {
                    self.expression(otherwise, Some(&place));
                }
            }
            Expr::Match(choice) => {
                let of_match = self.place(choice);
                for arm in &choice.arms {
                    let place = self.place(arm);
                    let marker = self.marker(place.clone(), Some(&of_match));
                    let body = arm.body.span().byte_range();
                    self.insertions.push((body.start, format!("{{ {marker}")));
                    self.expression(&arm.body, Some(&place));
                    self.insertions.push((body.end, " }".into()));
                }
            }
            Expr::While(repeat) => self.block(&repeat.body, Some(&self.place(repeat))),
            Expr::ForLoop(repeat) => self.block(&repeat.body, test),
            Expr::Loop(repeat) => self.block(&repeat.body, test),
            Expr::Block(inner) => self.block(&inner.block, test),
            Expr::Assign(assignment) => self.expression(&assignment.right, test),
            Expr::Return(exit) => {
                if let Some(value) = &exit.expr {
                    self.expression(value, test);
                }
            }
            Expr::Call(call) => {
                for argument in &call.args {
                    self.expression(argument, test);
                }
            }
            _ => {}
        }
    }
}
