//! All that the editor has open, and the analysis of the package that was last asked about.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dino_resolve::Parsed;
use lsp_types::{TextDocumentPositionParams, Uri};

use crate::analysis::{Analysis, File, OwnedAnalysis};
use crate::documents::{self, Documents};
use crate::text::Text;
use crate::{Host, Refusal};

pub struct Workspace {
    pub host: Arc<dyn Host>,
    pub folders: Vec<PathBuf>,
    documents: Documents,
    current: Option<(PathBuf, OwnedAnalysis)>,
}

impl Workspace {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { host, folders: Vec::new(), documents: Documents::default(), current: None }
    }

    /// The same files, to be worked on by another thread or changed on trial.
    pub fn twin(&self) -> impl FnOnce() -> Self + Send + use<> {
        let (host, folders, documents) = (self.host.clone(), self.folders.clone(), self.documents.clone());
        move || Self { host, folders, documents, current: None }
    }

    pub fn documents(&self) -> &Documents {
        &self.documents
    }

    pub fn documents_mut(&mut self) -> &mut Documents {
        self.forget();
        &mut self.documents
    }

    /// The next question starts from the files again.
    pub fn forget(&mut self) {
        self.current = None;
    }

    pub fn path(&self, uri: &Uri) -> PathBuf {
        self.host.real_path(&documents::path_of(uri))
    }

    /// The path of a file or folder that the editor has opened. Files around it get their addresses by the same links.
    pub fn introduce(&mut self, uri: &Uri) -> PathBuf {
        for spelled in documents::path_of(uri).ancestors() {
            self.documents.spell(self.host.real_path(spelled), spelled.to_owned());
        }
        self.path(uri)
    }

    pub fn fresh_analysis(&self, root: &Path) -> Result<OwnedAnalysis, Refusal> {
        Ok(OwnedAnalysis::of(self.host.open(root, &self.documents.texts)?, &self.documents))
    }

    pub fn analysis_of(&mut self, file: &Path) -> Result<&OwnedAnalysis, Refusal> {
        let root = self.host.root_of(file);
        let analysis = match self.current.take() {
            Some((known, analysis)) if known == root => analysis,
            _ => self.fresh_analysis(&root)?,
        };
        Ok(&self.current.insert((root, analysis)).1)
    }

    /// `None` if the file's package cannot be opened, which its diagnostics explain.
    pub fn with_file<R>(&mut self, uri: &Uri, read: impl FnOnce(&File) -> Option<R>) -> Option<R> {
        let path = self.path(uri);
        self.analysis_of(&path).ok()?.with(|analysis| read(&analysis.file_at(&path)?))
    }

    pub fn at<R>(&mut self, at: &TextDocumentPositionParams, read: impl FnOnce(&File, u32) -> Option<R>) -> Option<R> {
        self.with_file(&at.text_document.uri, |file| read(file, file.text.offset(at.position)))
    }

    /// Passes over the roots that cannot be opened.
    pub fn in_each(&self, roots: &BTreeSet<PathBuf>, mut visit: impl FnMut(&Analysis)) {
        let analyses = roots.iter().filter_map(|root| self.fresh_analysis(root).ok());
        analyses.for_each(|analysis| analysis.with(&mut visit));
    }

    /// For what needs no names resolved.
    pub fn parse(&self, path: &Path) -> Option<(Text, Parsed)> {
        let (source, parsed) = self.host.parse(path, &self.documents.texts)?;
        Some((self.documents.text(source)?, parsed))
    }

    pub fn open_roots(&self) -> BTreeSet<PathBuf> {
        self.documents.texts.keys().map(|file| self.host.root_of(file)).collect()
    }

    /// The files that a search covers: those in the editor's folders, and with each open file its package or folder.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        let places: BTreeSet<PathBuf> = self.folders.iter().cloned().chain(self.open_roots()).collect();
        let near = places.iter().flat_map(|place| self.host.files_near(place));
        near.chain(self.documents.texts.keys().cloned()).collect()
    }
}
