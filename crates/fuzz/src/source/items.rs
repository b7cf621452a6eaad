//! The text of structs, enums and named functions.

use super::{Writer, named, variant};
use crate::model::{Annotation, Data, DataKind, Function, Protocols, Style, Type, VarId};

impl<'a> Writer<'a> {
    pub(super) fn helpers(&self) -> String {
        let conversion = |(index, ty)| format!("pub fn union{index}(x: {ty}) -> {ty} {{ x }}\n");
        let confirmation =
            |(index, ty)| format!("pub fn confirm{index}(x) {{ if !([x] is [{ty}]) {{ [x].has_another_type; }} x }}\n");
        let [unions, confirmed] =
            [&self.unions, &self.confirmed].map(|types| self.types(types).into_iter().enumerate());
        unions.map(conversion).chain(confirmed.map(confirmation)).collect()
    }

    pub(super) fn data(&self, index: usize, data: &Data) -> String {
        let mut variants = data.variants.iter().map(|fields| {
            let mut types = self.types(fields);
            if let Some((last, default)) = types.last_mut().zip(data.default.as_ref()) {
                *last += &format!(" = {}", self.literal(default));
            }
            types
        });
        let (keyword, body) = match data.kind {
            DataKind::Struct => ("struct", named(variants.next().unwrap_or_default())),
            DataKind::ValueStruct => ("value struct", named(variants.next().unwrap_or_default())),
            DataKind::Enum => {
                let variants: Vec<_> = variants.enumerate().map(|(index, fields)| variant(index, fields)).collect();
                ("enum", format!("{{{}}}", variants.join(", ")))
            }
        };
        let generics = if data.is_generic { "<T>" } else { "" };
        let declaration = format!("pub {keyword} D{index}{generics} {body}\n");
        if data.protocols == Protocols::default() {
            return declaration;
        }
        format!("{declaration}impl{generics} D{index}{generics} {{\n{}}}\n", self.protocols(index, data))
    }

    fn protocols(&self, index: usize, data: &Data) -> String {
        let arm = |(number, fields): (usize, &Vec<Type>)| {
            format!("D{index}::{} => {number}", variant(number, vec!["_".into(); fields.len()]))
        };
        let (key, key_type) = match data.kind {
            DataKind::Enum => {
                let arms: Vec<_> = data.variants.iter().enumerate().map(arm).collect();
                (format!("match self {{ {} }}", arms.join(", ")), "int".into())
            }
            _ => ("self.f0".into(), self.ty(&data.variants[0][0])),
        };
        let written = |text: &str| if self.program.is_erased { String::new() } else { text.into() };
        let method = |name: &str, is_binary: bool, result: &str, body: &str| {
            let other = if is_binary { format!(", other{}", written(": Self")) } else { String::new() };
            format!("    fn {name}(self{other}){} {{ {body} }}\n", written(&format!(" -> {result}")))
        };
        let own = data.protocols;
        let methods = [
            Some(method("key", false, &key_type, &key)),
            own.eq.then(|| method("eq", true, "bool", "self.key() == other.key()")),
            own.hash.map(|int| method("hash", false, &int.name(), &format!("self.key().hash() as {}", int.name()))),
            own.lt.then(|| method("lt", true, "bool", "other.key() < self.key()")),
            own.to_str.then(|| method("to_str", false, "str", "\"<${self.key()}>\"")),
        ];
        methods.into_iter().flatten().collect()
    }

    pub(super) fn function(&mut self, function: &'a Function) -> String {
        self.function = Some(function);
        let is_inferred = function.annotation == Annotation::Omitted;
        let chooses_overload = |id| function.style == Style::Overloaded && function.parameters[0].0 == id;
        let parameter = |(id, ty): &(VarId, Type)| match self.variable(*id) {
            name if is_inferred && !chooses_overload(*id) || name == "self" => name,
            name => format!("{name}: {}", self.ty(ty)),
        };
        let parameters = function.parameters.iter().map(parameter).collect::<Vec<_>>().join(", ");
        let default = function.default.as_ref().map(|it| format!(" = {}", self.unwrapped(it))).unwrap_or_default();
        let generics = if function.is_generic() && !is_inferred { "<T>" } else { "" };
        let result = if is_inferred { String::new() } else { format!(" -> {}", self.ty(&function.body.ty)) };
        let body = match self.recurses_by_closure(function.name) {
            true => self.recursive_closure(function, &parameters, &function.body),
            false => self.braced(&function.body),
        };
        let text = format!("fn g{}{generics}({parameters}{default}){result} {body}", function.name.0);
        self.function = None;
        match function.style {
            Style::Method => format!("impl {} {{ {text} }}\n", self.ty(&function.parameters[0].1)),
            _ => format!("pub {text}\n"),
        }
    }
}
