//! The arguments of the commands that make packages and change their dependencies.

use std::path::PathBuf;

use clap::{Args, ValueHint};

#[derive(Debug, Args)]
pub struct NewArgs {
    /// The folder to make, whose last part names the package
    #[arg(value_name = "NAME", value_hint = ValueHint::DirPath)]
    pub path: PathBuf,

    /// Make a library, not a program
    #[arg(long)]
    pub lib: bool,

    /// The package's name, if not that of the folder
    #[arg(long, value_name = "NAME")]
    pub name: Option<String>,
}

#[derive(Debug, Args)]
pub struct AddArgs {
    /// What your code will call the library; if left out, its own name
    pub name: Option<String>,

    /// The library's folder; with --git, its folder inside the repository
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub path: Option<PathBuf>,

    /// A compiled library
    #[arg(long, value_name = "FILE.dpk", conflicts_with_all = ["path", "git"])]
    pub file: Option<PathBuf>,

    /// The library's repository, whose default branch is taken unless one of the next three is given
    #[arg(long, value_name = "URL")]
    pub git: Option<String>,

    /// A tag of the repository
    #[arg(long, group = "reference", requires = "git")]
    pub tag: Option<String>,

    /// A branch of the repository
    #[arg(long, group = "reference", requires = "git")]
    pub branch: Option<String>,

    /// The hash of a commit, or its start
    #[arg(long, group = "reference", requires = "git")]
    pub rev: Option<String>,
}

#[derive(Debug, Args)]
pub struct RemoveArgs {
    /// Keys of [dependencies]
    #[arg(required = true, value_name = "NAME")]
    pub names: Vec<String>,
}

#[derive(Debug, Args)]
pub struct UpdateArgs {
    /// The packages to update, as dino.lock names them; if left out, all
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
}
