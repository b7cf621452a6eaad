//! Answers entries: checks, runs and echoes each of their steps, and stops at the first that fails.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::sync::Arc;

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{InstanceId, Program, TyKind};
use dino_mir::Evaluation;
use dino_nir::{DefId, DefKind, LangItem, Names};
use dino_syntax::ast;

use crate::Host;
use crate::command::{self, Command};
use crate::globals::Globals;
use crate::loader::Loader;
use crate::runtime::{Panicked, Runtime};
use crate::scope::{Checked, Errors, Lifetime, Scope};
use crate::steps::{self, Echo, Entry, Step};

pub struct Session<'a> {
    pub scope: Scope<'a>,
    loader: Loader<'a>,
    runtime: Runtime,
    globals: RefCell<Globals>,
    report: &'a dyn Fn(Errors),
    entries: Cell<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Succeeded,
    Failed,
    Quit,
}

/// To standard output. A reader that has gone away shows at the next write of the runtime, which ends the process.
pub fn print(text: &str) {
    let mut out = io::stdout().lock();
    _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
}

impl<'a> Session<'a> {
    pub fn start(mut host: Host<'a>) -> Result<Self, Diagnostic> {
        let loader = Loader::new(&mut host)?;
        let (scope, report) = (Scope::new(host.resolver, host.checker, host.package), host.report);
        let runtime = Runtime::start(|item| loader.lang_function(item))?;
        Ok(Self { scope, loader, runtime, globals: RefCell::default(), report, entries: Cell::new(0) })
    }

    /// From now on Ctrl-C stops the code that runs, and not the process.
    pub fn catch_interruptions(&self) {
        self.runtime.catch_interruptions();
    }

    pub fn report(&self, errors: Errors) {
        (self.report)(errors);
    }

    pub fn answer(&self, entry: &str) -> Outcome {
        self.runtime.forget_interruption();
        let answered = match Command::parse(entry) {
            Ok(Command::Quit) => return Outcome::Quit,
            Ok(Command::Help) => {
                print(command::HELP);
                Ok(())
            }
            Ok(Command::Run(code)) if code.trim().is_empty() => Ok(()),
            Ok(Command::Run(code)) => self.parse(code).and_then(|entry| self.run(&entry)),
            Ok(Command::Type(code)) => self.parse(code).and_then(|entry| self.show_type(&entry)),
            Err(error) => Err(vec![error]),
        };
        // A panic has no diagnostic: the runtime has reported it.
        answered.map_err(self.report).map_or(Outcome::Failed, |()| Outcome::Succeeded)
    }

    fn parse(&self, code: &str) -> Result<Entry, Errors> {
        self.entries.update(|count| count + 1);
        let file = self.scope.prompt.add_text(format!("<entry {}>", self.entries.get()), code.to_owned());
        steps::parse(file, code)
    }

    fn run(&self, Entry { ast, steps }: &Entry) -> Result<(), Errors> {
        steps.iter().try_for_each(|step| match step {
            Step::Items(items) => self.define_items(ast, items),
            &Step::Expression(item) => match self.scope.functions_named(ast, item) {
                Some(functions) => {
                    self.show_signatures(&functions);
                    Ok(())
                }
                None => self.evaluate(ast, item),
            },
            &Step::Variable(item, echo) => self.define_variables(ast, &[item], echo).map(drop),
            Step::Pattern { whole, parts, echo } => {
                let whole = self.scope.resolver.body(self.define_variables(ast, &[*whole], Echo::Nothing)?[0]);
                let is_bound = |name: ast::Ident| whole.code.locals.values().any(|local| local.span == name.span);
                let parts: Vec<_> =
                    parts.iter().copied().filter(|it| ast[*it].kind.name().is_some_and(is_bound)).collect();
                self.define_variables(ast, &parts, *echo).map(drop)
            }
        })
    }

    fn show_type(&self, Entry { ast, steps }: &Entry) -> Result<(), Errors> {
        let [Step::Expression(item)] = steps[..] else {
            let error =
                Diagnostic::error(Code::Syntax, "`:type` takes one expression").label(ast.span, "this is not one");
            return Err(vec![error.help("statements can go in a block: `:type { let x = 1; x }`")]);
        };
        if let Some(functions) = self.scope.functions_named(ast, item) {
            self.show_signatures(&functions);
            return Ok(());
        }
        let checked = self.scope.check(ast, &[item], Lifetime::Passing)?;
        checked.values.iter().for_each(|(global, _)| print(&(self.scope.spell_type_of(*global) + "\n")));
        self.scope.discard(checked);
        Ok(())
    }

    /// They get their code when something first runs them.
    fn define_items(&self, ast: &Arc<ast::File>, items: &[ast::ItemId]) -> Result<(), Errors> {
        let (checked, resolver) = (self.scope.check(ast, items, Lifetime::Lasting)?, self.scope.resolver);
        let defs = checked.items().to_vec();
        self.scope.accept(checked, Lifetime::Lasting);
        let is_on_top = |def: DefId| resolver.def(def).parent == Some(self.scope.module);
        let mut shown = Vec::new();
        for (id, def) in defs.into_iter().map(|id| (id, resolver.def(id))) {
            let is_member = def.parent.is_some_and(|it| resolver.def(it).kind == DefKind::Impl && is_on_top(it));
            match def.kind {
                // Older overloads that remain are shown too, so that they surprise nobody.
                DefKind::Function if is_on_top(id) && !shown.contains(&id) => {
                    shown.extend(self.scope.prompt.overloads(def.name));
                }
                DefKind::Function | DefKind::Const if is_member => shown.push(id),
                DefKind::Const if is_on_top(id) => shown.push(id),
                _ => {}
            }
        }
        self.show_signatures(&shown);
        Ok(())
    }

    fn define_variables(&self, ast: &Arc<ast::File>, items: &[ast::ItemId], echo: Echo) -> Result<Vec<DefId>, Errors> {
        let checked = self.scope.check(ast, items, Lifetime::Lasting)?;
        let (mut evaluations, mut afterwards) = (Vec::new(), String::new());
        for &(global, value) in &checked.values {
            let typed = format!("{}: {}", self.scope.resolver.def(global).name, self.scope.spell_type_of(global));
            let shown =
                if echo == Echo::Value { self.echo(value, format!("{typed} = "), "\n".to_owned()) } else { None };
            if shown.is_none() && echo != Echo::Nothing {
                afterwards += &(typed + "\n");
            }
            evaluations.push(Evaluation { global, is_kept: true, echo: shown });
        }
        let variables = evaluations.iter().map(|evaluation| evaluation.global).collect();
        self.execute(checked, evaluations, Lifetime::Lasting)?;
        print(&afterwards);
        Ok(variables)
    }

    fn evaluate(&self, ast: &Arc<ast::File>, item: ast::ItemId) -> Result<(), Errors> {
        let (checked, program) = (self.scope.check(ast, &[item], Lifetime::Passing)?, self.scope.checker.instances());
        let (global, value) = checked.values[0];
        let is_silent = match program.kind(self.scope.type_of(value)) {
            TyKind::Tuple(elements) => elements.is_empty(),
            kind => kind == TyKind::Never,
        };
        let typed = format!(": {}\n", self.scope.spell_type_of(global));
        let echo = if is_silent { None } else { self.echo(value, String::new(), typed.clone()) };
        let lacks_text = !is_silent && echo.is_none();
        self.execute(checked, vec![Evaluation { global, is_kept: false, echo }], Lifetime::Passing)?;
        if lacks_text {
            print(&format!("_{typed}"));
        }
        Ok(())
    }

    /// Absent for a value that has no text, since it is or holds a function.
    fn echo(&self, value: InstanceId, before: String, after: String) -> Option<dino_mir::Echo> {
        let show = self.scope.checker.instances().lang_function(LangItem::PromptShow, &[self.scope.type_of(value)]);
        let mut search = self.scope.checker.new_search();
        search.reach_root(show);
        search.finish().is_empty().then_some(dino_mir::Echo { show, before, after })
    }

    fn execute(&self, mut checked: Checked, evaluations: Vec<Evaluation>, lifetime: Lifetime) -> Result<(), Errors> {
        self.scope.commit_types(&mut checked);
        let echoes = evaluations.iter().filter_map(|evaluation| Some(evaluation.echo.as_ref()?.show));
        let roots: Vec<InstanceId> = checked.values.iter().map(|(_, value)| *value).chain(echoes).collect();
        let ran = self.initialize_globals(&roots).and_then(|()| self.call(evaluations));
        match ran {
            Ok(()) => self.scope.accept(checked, lifetime),
            Err(_) => self.scope.discard(checked),
        }
        ran
    }

    /// They keep their values if the step then panics.
    fn initialize_globals(&self, roots: &[InstanceId]) -> Result<(), Errors> {
        let globals = self.globals.borrow_mut().uninitialized(self.scope.checker.instances(), roots)?;
        let evaluations = globals.into_iter().map(|global| Evaluation { global, is_kept: true, echo: None });
        self.call(evaluations.collect())
    }

    fn call(&self, evaluations: Vec<Evaluation>) -> Result<(), Errors> {
        if evaluations.is_empty() {
            return Ok(());
        }
        let kept: Vec<DefId> = evaluations.iter().filter(|it| it.is_kept).map(|it| it.global).collect();
        let code = self.loader.load(evaluations);
        // Lowering asks the checker for more, and an error there is the cause of any that it meets itself.
        self.scope.take_errors()?;
        self.runtime.run(code?).map_err(|Panicked| Errors::new())?;
        kept.into_iter()
            .for_each(|global| self.globals.borrow_mut().note_initialized(self.scope.checker.instances(), global));
        Ok(())
    }

    fn show_signatures(&self, items: &[DefId]) {
        print(&items.iter().map(|item| format!("{}\n", self.scope.checker.short_signature(*item))).collect::<String>());
    }
}
