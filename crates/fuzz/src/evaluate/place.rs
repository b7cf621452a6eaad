//! What an assignment changes.

use super::ownership::{Moment, Shared};
use super::value::Value;
use super::{Outcome, Panic};

/// Its references and indices have been evaluated; bounds are checked at each access.
pub enum Place<'a> {
    Variable(Shared<Value<'a>>),
    /// A field of an object, or an element of a list.
    Slot(Shared<Vec<Value<'a>>>, i128),
    Entry(Shared<Vec<(Value<'a>, Value<'a>)>>, Value<'a>),
    /// A field of a tuple or a value struct.
    Inside(Box<Place<'a>>, usize),
}

impl<'a> Place<'a> {
    pub fn element(container: Value<'a>, key: Value<'a>) -> Self {
        match (container, key) {
            (Value::Object(_, slots), Value::Int(index, _)) => Place::Slot(slots, index),
            (Value::Map(entries), key) => Place::Entry(entries, key),
            _ => unreachable!("only objects and maps have elements"),
        }
    }

    pub fn read(&self) -> Outcome<'a> {
        match self {
            Place::Variable(cell) => Ok(cell.borrow().clone()),
            Place::Slot(slots, index) => {
                let found = usize::try_from(*index).ok().and_then(|index| slots.borrow().get(index).cloned());
                found.ok_or_else(|| Panic::OutOfRange { index: *index, length: slots.borrow().len() }.raised())
            }
            Place::Entry(entries, key) => {
                let entries = entries.borrow();
                position(&entries, key).map(|index| entries[index].1.clone()).ok_or(Panic::NoSuchKey.raised())
            }
            Place::Inside(outer, field) => Ok(outer.read()?.parts().swap_remove(*field)),
        }
    }

    /// By code that began at that moment.
    pub fn may_be_written(&self, began: Moment) -> Outcome<'a, ()> {
        match self {
            Place::Variable(cell) => began.may_write(cell.made(), true),
            Place::Slot(slots, index) => {
                began.may_write(slots.made(), (0..slots.borrow().len() as i128).contains(index))
            }
            Place::Entry(entries, _) => began.may_write(entries.made(), true),
            Place::Inside(outer, _) => {
                outer.read()?;
                outer.may_be_written(began)
            }
        }
    }

    pub fn write(&self, value: Value<'a>) -> Outcome<'a, ()> {
        match self {
            Place::Variable(cell) => *cell.borrow_mut() = value,
            Place::Slot(slots, index) => {
                self.read()?;
                slots.borrow_mut()[*index as usize] = value;
            }
            Place::Entry(entries, key) => {
                let mut entries = entries.borrow_mut();
                match position(&entries, key) {
                    Some(index) => entries[index].1 = value,
                    None => entries.push((key.clone(), value)),
                }
            }
            Place::Inside(outer, field) => {
                let Value::Inline(shape, mut fields) = outer.read()? else { unreachable!("the value is inline") };
                fields[*field] = value;
                outer.write(Value::Inline(shape, fields))?;
            }
        }
        Ok(())
    }
}

pub fn position<'a>(entries: &[(Value<'a>, Value<'a>)], key: &Value<'a>) -> Option<usize> {
    entries.iter().position(|(other, _)| matches!(other.equals(key), Ok(true)))
}
