//! Which files a change concerns, going by names alone.
//!
//! Code can depend on a declaration only if it mentions that, or mentions another declaration that depends on it. So when
//! a name changes, each file that can see it and mentions it is *affected*, and the declarations there that mention it
//! change in turn. What this misses, the types that inference hands on, is for the client to add.

use dino_arena::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::{File, FileIndex, Place};
use crate::outline::Declaration;
use crate::words::Word;

/// Who can see the names of each file.
pub struct Audiences {
    /// The file itself is among them.
    of_file: Vec<Vec<FileIndex>>,
    /// For each file, whether others can reach through it what it does not name: by a wildcard, or by another name for a module.
    passes_on: Vec<bool>,
}

pub struct Changes {
    /// For each file. One that is beyond these is new.
    states: Vec<State>,
    /// Whether all that an affected file declares counts as changed, as it may yet turn out to be.
    fears_the_worst: bool,
    unseen: Vec<FileIndex>,
}

#[derive(Clone, Default)]
struct State {
    is_affected: bool,
    has_changed_wholly: bool,
    changed: FxHashSet<Word>,
}

impl Audiences {
    /// A path to a file's names has the file's own name in it, unless it starts below that or the file is a root.
    pub fn of(files: &[File]) -> Self {
        let (mut by_name, mut by_path) = (FxHashMap::<Word, Vec<usize>>::default(), FxHashMap::default());
        for (index, file) in files.iter().enumerate() {
            file.path.last().into_iter().for_each(|name| by_name.entry(Word::of(name)).or_default().push(index));
            by_path.insert((file.package, &file.path[..]), index);
        }
        let roots = Vec::from_iter((0..files.len()).filter(|index| files[*index].path.is_empty()));
        let mut of_file = vec![Vec::new(); files.len()];
        for (index, file) in files.iter().enumerate() {
            let named = file.outline.words.iter().filter_map(|word| by_name.get(&word)).flatten();
            let around = (1..=file.path.len()).filter_map(|depth| by_path.get(&(file.package, &file.path[..depth])));
            for &seen in named.chain(around).chain(&roots) {
                if of_file[seen].last() != Some(&index) {
                    of_file[seen].push(index);
                }
            }
        }
        let aliases = FxHashSet::from_iter(files.iter().flat_map(|file| file.outline.aliases.iter()));
        let passes_on = |File { outline, .. }: &File| {
            // An import in a `mod` is not told apart from the rest of that.
            let mut mentioned = outline.declarations.iter().flat_map(|it| it.mentions.iter().chain(it.name));
            outline.has_wildcard || !aliases.is_empty() && mentioned.any(|word| aliases.contains(&word))
        };
        Self { of_file, passes_on: files.iter().map(passes_on).collect() }
    }
}

impl Changes {
    pub fn none(audiences: &Audiences) -> Self {
        Self { states: vec![State::default(); audiences.of_file.len()], fears_the_worst: false, unseen: Vec::new() }
    }

    pub fn at_worst(audiences: &Audiences) -> Self {
        Self { fears_the_worst: true, ..Self::none(audiences) }
    }

    /// Says that a file has to be looked at again, and that these of its declarations have changed.
    pub fn add(&mut self, files: &[File], audiences: &Audiences, file: FileIndex, names: &[Option<Word>]) {
        let mut spreading = Spreading { changes: self, files, audiences, pending: Vec::new() };
        spreading.affect(file);
        spreading.change(file, names.iter().copied());
        while let Some((file, words)) = spreading.pending.pop() {
            audiences.of_file[file].iter().for_each(|&other| spreading.tell(other, &words));
        }
    }

    /// The files that have been affected since the last call.
    pub fn take_affected(&mut self) -> Vec<FileIndex> {
        std::mem::take(&mut self.unseen)
    }

    pub fn affects(&self, file: FileIndex) -> bool {
        self.states.get(file).is_none_or(|state| state.is_affected)
    }

    pub fn has_changed(&self, Place { file, name }: Place) -> bool {
        let has_changed =
            |state: &State| state.has_changed_wholly || name.is_some_and(|it| state.changed.contains(&it));
        self.states.get(file).is_none_or(has_changed)
    }
}

struct Spreading<'a> {
    changes: &'a mut Changes,
    files: &'a [File],
    audiences: &'a Audiences,
    /// Names that have changed, of which the file's audience has not been told.
    pending: Vec<(FileIndex, Vec<Word>)>,
}

impl Spreading<'_> {
    fn tell(&mut self, file: FileIndex, words: &[Word]) {
        let outline = &self.files[file].outline;
        if self.audiences.passes_on[file] {
            self.change(file, words.iter().copied().map(Some));
        }
        let mentioned = Vec::from_iter(words.iter().copied().filter(|word| outline.words.has_any(&[*word])));
        if !mentioned.is_empty() {
            self.affect(file);
            let is_open = |it: &&Declaration| it.is_import || !self.changes.fears_the_worst;
            let concerned = outline.declarations.iter().filter(is_open).filter(|it| it.mentions.has_any(&mentioned));
            self.change(file, Vec::from_iter(concerned.map(|declaration| declaration.name)));
        }
    }

    fn affect(&mut self, file: FileIndex) {
        if !std::mem::replace(&mut self.changes.states[file].is_affected, true) {
            self.changes.unseen.push(file);
            if self.changes.fears_the_worst {
                let declarations = self.files[file].outline.declarations.iter();
                self.change(file, declarations.filter(|it| !it.is_import).map(|it| it.name));
            }
        }
    }

    fn change(&mut self, file: FileIndex, names: impl IntoIterator<Item = Option<Word>>) {
        let mut new = Vec::new();
        for name in names {
            match name {
                Some(word) => new.extend(self.changes.states[file].changed.insert(word).then_some(word)),
                None => self.change_wholly(file),
            }
        }
        self.pending.extend((!new.is_empty()).then_some((file, new)));
    }

    /// Then whoever names the file itself is concerned. Any file may name a root, in too many ways to follow.
    fn change_wholly(&mut self, file: FileIndex) {
        if self.changes.states[file].has_changed_wholly {
            return;
        }
        let File { package, path, outline, .. } = &self.files[file];
        let Some(own_name) = path.last().map(Name::as_str) else {
            self.changes.states.iter_mut().for_each(|state| state.has_changed_wholly = true);
            return (0..self.changes.states.len()).for_each(|any| self.affect(any));
        };
        self.changes.states[file].has_changed_wholly = true;
        self.affect(file);
        let declared = outline.declarations.iter().filter_map(|declaration| declaration.name);
        self.change(file, declared.chain([Word::of(own_name)]).map(Some));
        // These may say `super` for it.
        for &other in &self.audiences.of_file[file] {
            if self.files[other].package == *package && self.files[other].path.starts_with(path) {
                self.change_wholly(other);
            }
        }
    }
}
