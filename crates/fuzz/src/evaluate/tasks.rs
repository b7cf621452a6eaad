//! Tasks and caught panics. Each task ends before the program goes on, so it is run as a call.

use super::stops::with_defer;
use super::value::Value;
use super::{CHURN_STEPS, Machine, Outcome, Stop};
use crate::model::TaskUse;

pub fn run<'a>(machine: &mut Machine<'a>, task_use: TaskUse, closures: &[Value<'a>]) -> Outcome<'a> {
    let call = |machine: &mut Machine<'a>, index: usize| machine.apply(&closures[index], Vec::new());
    match task_use {
        TaskUse::Caught => match call(machine, 0) {
            Err(Stop::Panic(panic, site)) => {
                machine.print(&machine.described(panic, site))?;
                call(machine, 1)
            }
            outcome => outcome,
        },
        TaskUse::Attempted => match call(machine, 0) {
            Err(Stop::Panic(panic, site)) => Ok(Value::Str(machine.described(panic, site).into())),
            outcome => outcome.map(|_| Value::Str("done".into())),
        },
        _ if machine.caller.must_not_wait => Err(Stop::Unknown),
        TaskUse::Switch => machine.spend(CHURN_STEPS),
        TaskUse::Spawned | TaskUse::Timed => call(machine, 0),
        TaskUse::Cancelled => with_defer(call(machine, 1), || call(machine, 0)),
    }
}
