//! The random edits of a project. Each says what it has done, or gives nothing if it has found nothing to do.

use fastrand::Rng;

use super::code::{Author, Code, Filling};
use super::files::files;
use super::grammar;
use super::project::{APP, Import, PACKAGES, Project, TESTS, random_kind};

type Edit = fn(&mut Project, &mut Rng) -> Option<String>;

/// With their weights.
const EDITS: [(usize, Edit); 19] = [
    (20, |project, rng| change_code(project, rng, "rewrite", rewrite)),
    (20, |project, rng| change_code(project, rng, "change the form of", change_form)),
    (12, |project, rng| change_code(project, rng, "change a number or a name in", change_word)),
    (24, |project, rng| change_code(project, rng, "break", |author, code| stand_in(author, code, "broken"))),
    (3, |project, rng| {
        change_code(project, rng, "use more of std in", |author, code| stand_in(author, code, "costly"))
    }),
    (5, add_item),
    (4, remove_item),
    (5, move_item),
    (2, rename_item),
    (3, add_namesake),
    (1, hide_prelude),
    (2, toggle_pub),
    (4, shift_item),
    (4, shift_module),
    (5, change_import),
    (3, move_module),
    (1, toggle_inline),
    (1, add_stray_module),
    (1, change_version),
];

/// Makes one edit that changes some file.
pub fn edit(project: &mut Project, rng: &mut Rng) -> String {
    let before = files(project);
    let edits = Vec::from_iter(EDITS.iter().flat_map(|&(weight, edit)| std::iter::repeat_n(edit, weight)));
    loop {
        let mut edited = project.clone();
        if let Some(description) = edits[rng.usize(..edits.len())](&mut edited, rng)
            && files(&edited) != before
        {
            *project = edited;
            return description;
        }
    }
}

/// Takes out all that is broken or costly on purpose, and says whether there was any.
pub fn mend(project: &mut Project) -> bool {
    let mut found = project.stray_module.take().is_some();
    for item in &mut project.items {
        item.code.walk(&mut |code| found |= code.stand_in.take().is_some());
    }
    found
}

/// The rank of an item, which is mostly one that is reached.
fn some_item(project: &Project, rng: &mut Rng) -> usize {
    let (reached, takes_any) = (project.reached(), rng.u8(..6) == 0);
    let ranks = (0..project.items.len()).filter(|&rank| takes_any || reached.contains(&project.items[rank].id));
    rng.choice(Vec::from_iter(ranks)).expect("`main` is reached")
}

fn other_than_main(project: &Project, rng: &mut Rng) -> Option<usize> {
    Some(some_item(project, rng)).filter(|rank| rank + 1 < project.items.len())
}

fn author<'a>(project: &'a Project, rank: usize, rng: &'a mut Rng) -> Author<'a> {
    Author { project, package: project.package_of(&project.items[rank]), rank, rng }
}

fn change_code(
    project: &mut Project,
    rng: &mut Rng,
    verb: &str,
    change: fn(&mut Author, &mut Code) -> Option<()>,
) -> Option<String> {
    let rank = some_item(project, rng);
    let (mut code, mut parts) = (project.items[rank].code.clone(), 0);
    code.walk(&mut |_| parts += 1);
    let (chosen, mut index, mut changed) = (rng.usize(..parts), 0, None);
    code.walk(&mut |part| {
        if index == chosen {
            changed = change(&mut author(project, rank, rng), part).map(|()| part.rule);
        }
        index += 1;
    });
    project.items[rank].code = code;
    Some(format!("{verb} the `{}` of {}", changed?, project.items[rank].name))
}

fn rewrite(author: &mut Author, code: &mut Code) -> Option<()> {
    *code = author.write(code.rule, code.depth)?;
    Some(())
}

/// Keeps the parts that the new form has a place for.
fn change_form(author: &mut Author, code: &mut Code) -> Option<()> {
    *code = author.write_with(code.rule, grammar::forms(code.rule), code.depth, &code.fillings)?;
    Some(())
}

/// Often keeps the length of the file.
fn change_word(author: &mut Author, code: &mut Code) -> Option<()> {
    let words = code.form.holes().filter(|hole| hole.wants != grammar::Wanted::Form);
    let hole = author.rng.choice(Vec::from_iter(words))?;
    code.fillings.insert(hole.key, author.fill(hole, code.depth)?);
    Some(())
}

fn stand_in(author: &mut Author, code: &mut Code, quality: &str) -> Option<()> {
    let forms = grammar::forms(&format!("{quality} {}", code.rule));
    code.stand_in = Some(Box::new(author.write_with(code.rule, forms, code.depth, &code.fillings)?));
    Some(())
}

fn add_item(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let kind = random_kind(rng);
    let module = project.home_for(kind, rng.usize(..PACKAGES.len()), rng);
    let item = project.add_item(kind, module, rng.usize(..project.items.len()), rng)?;
    Some(format!("add {}", item.name))
}

/// The code that named it is rewritten.
fn remove_item(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let removed = project.items.remove(rng.usize(..project.items.len() - 1));
    project.items.retain(|item| item.original != Some(removed.id));
    for rank in 0..project.items.len() {
        let mut code = project.items[rank].code.clone();
        code.walk(&mut |part| {
            if part.fillings.values().any(|filling| matches!(filling, Filling::Item(id) if *id == removed.id)) {
                rewrite(&mut author(project, rank, rng), part);
            }
        });
        if code.mentions().contains(&removed.id) {
            return None;
        }
        project.items[rank].code = code;
    }
    Some(format!("remove {}", removed.name))
}

/// Also to a new file, or to another package.
fn move_item(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let rank = other_than_main(project, rng)?;
    let mut module = project.home_for(project.items[rank].code.rule, rng.usize(..PACKAGES.len()), rng);
    if module != TESTS && rng.u8(..4) == 0 {
        module = project.add_module(project.modules[module].package, rng);
    }
    project.items[rank].module = module;
    let is_in_order = project.items.iter().all(|item| {
        let is_usable = |id| project.package_of(project.item(id)) <= project.package_of(item);
        let is_beside_original = item.original.is_some_and(|id| project.item(id).module == item.module);
        item.code.mentions().into_iter().all(is_usable) && !is_beside_original
    });
    is_in_order.then(|| format!("move {} to {}", project.items[rank].name, project.modules[module].path_from(TESTS)))
}

fn rename_item(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let rank = other_than_main(project, rng)?;
    let name = project.new_name(project.items[rank].code.rule);
    Some(format!("rename {} to {name}", std::mem::replace(&mut project.items[rank].name, name.clone())))
}

/// In a module that names an item, another of that name hides it. For overloads, it joins them from any module.
fn add_namesake(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let user = &project.items[other_than_main(project, rng)?];
    let (mut module, id) = (user.module, rng.choice(user.code.mentions())?);
    let rank = project.items.iter().position(|item| item.id == id)?;
    let (home, mut kind) = (project.items[rank].module, project.items[rank].code.rule);
    match kind {
        "overloads" => {
            project.modules[module].imports.insert(home, Import::Named);
            (kind, module) = ("overload", project.home_for(kind, project.modules[home].package, rng));
        }
        "CONST" | "FLAG" | "SETTING" | "Alias" | "source" | "count" | "generic" | "global" => {
            project.modules[module].imports.insert(home, Import::Wildcard);
        }
        _ => return None,
    }
    if module == home || project.items.iter().any(|item| item.original == Some(id)) {
        return None;
    }
    let item = project.add_item(kind, module, rank, rng)?;
    (item.original, item.is_public) = (Some(id), kind == "overload");
    Some(format!("add another {} to {}", project.item(id).name, project.modules[module].path_from(TESTS)))
}

fn hide_prelude(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let module = project.items[other_than_main(project, rng)?].module;
    if let Some(rank) = project.items.iter().position(|item| item.code.rule == "shadow") {
        project.items.remove(rank);
        return Some("stop hiding a name of the prelude".into());
    }
    project.add_item("shadow", module, 0, rng)?;
    Some(format!("hide a name of the prelude in {}", project.modules[module].path_from(TESTS)))
}

fn toggle_pub(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let rank = some_item(project, rng);
    project.items[rank].is_public ^= true;
    Some(format!("add or remove the `pub` of {}", project.items[rank].name))
}

fn shift_item(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let rank = some_item(project, rng);
    let item = &mut project.items[rank];
    if rng.bool() {
        item.position = rng.u32(..);
    } else {
        item.lines_above = rng.usize(..4);
    }
    Some(format!("move {} within its file", item.name))
}

fn shift_module(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let module = project.items[some_item(project, rng)].module;
    project.modules[module].lines_above = rng.usize(..4);
    Some(format!("change the lines at the top of {}", project.modules[module].path_from(TESTS)))
}

fn change_import(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let item = &project.items[some_item(project, rng)];
    let (user, home, import) =
        (item.module, project.item(rng.choice(item.code.mentions())?).module, Import::random(rng));
    project.modules[user].imports.insert(home, import);
    let [user, home] = [user, home].map(|module| project.modules[module].path_from(TESTS));
    Some(format!("import {home} into {user} as {import:?}"))
}

/// Renames a file, or turns it into a folder.
fn move_module(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let index = Some(project.items[some_item(project, rng)].module).filter(|&index| index > TESTS)?;
    let old = project.modules[index].clone();
    project.modules[index].path = match rng.bool() {
        true => project.new_path(old.package, rng),
        false => [old.path.clone(), vec![project.new_name("module")]].concat(),
    };
    Some(format!("move {} to {}", old.path_from(TESTS), project.modules[index].path_from(TESTS)))
}

fn toggle_inline(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let module = project.items[some_item(project, rng)].module;
    project.modules[module].is_inline ^= true;
    Some(format!("move {} into or out of the root's file", project.modules[module].path_from(TESTS)))
}

fn add_stray_module(project: &mut Project, rng: &mut Rng) -> Option<String> {
    project.stray_module = rng.choice(["std", PACKAGES[0], PACKAGES[1]]);
    Some(format!("hide `{}` behind an empty file", project.stray_module?))
}

fn change_version(project: &mut Project, rng: &mut Rng) -> Option<String> {
    let package = rng.usize(..=APP);
    project.versions[package] = rng.u8(..10);
    Some(format!("change the version of {}", PACKAGES[package]))
}
