//! Finds which file of a crate uses which. A path counts for the file that defines its item,
//! through however many re-exports it is reached.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Item, UseTree, Visibility};

/// The text of each file, by its path below `src`.
pub type Sources = BTreeMap<String, String>;
type Segments = Vec<String>;

/// Keeps `use name;` from being followed for ever.
const MOST_REEXPORTS: usize = 8;
const BINARY: [&str; 2] = ["bin", "mnemotest"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    pub from: String,
    pub to: String,
    /// Whether the item is only passed on, with `pub use`.
    pub is_reexport: bool,
}

#[derive(Default)]
struct Module {
    file: String,
    items: BTreeSet<String>,
    /// The name that each `use` brings in, which is `*` for a glob.
    aliases: Vec<(String, Segments)>,
    /// Every path that is written in it, and whether it is a re-export.
    paths: BTreeSet<(Segments, bool)>,
    /// `attack_modules!` calls into every file of its folder.
    calls_its_children: bool,
    inline: Vec<(String, Module)>,
}

enum Found {
    Module(Segments),
    ItemIn(String),
}

struct Crate(BTreeMap<Segments, Module>);

pub fn imports(sources: &Sources) -> BTreeSet<Import> {
    let mut tree = Crate(BTreeMap::new());
    for (file, text) in sources {
        let mut module = Module {
            file: file.clone(),
            ..Module::default()
        };
        module.visit_file(&syn::parse_file(text).unwrap_or_else(|error| panic!("{file}: {error}")));
        let names = file
            .trim_end_matches(".rs")
            .split('/')
            .filter(|name| !["mod", "lib", "main"].contains(name));
        tree.add(names.map(String::from).collect(), module);
    }

    let mut imports = BTreeSet::new();
    for (name, module) in &tree.0 {
        let mut add = |to, is_reexport| {
            imports.insert(Import {
                from: module.file.clone(),
                to,
                is_reexport,
            })
        };
        for (path, is_reexport) in &module.paths {
            if let Some(Found::ItemIn(file)) = tree.resolve(name, path, false, 0) {
                add(file, *is_reexport);
            }
        }
        for (_, child) in tree
            .0
            .iter()
            .filter(|(child, _)| module.calls_its_children && child.starts_with(name))
        {
            add(child.file.clone(), false);
        }
    }
    imports.retain(|import| import.from != import.to);
    imports
}

impl Crate {
    fn add(&mut self, name: Segments, mut module: Module) {
        for (inner_name, inner) in std::mem::take(&mut module.inline) {
            self.add([&name[..], &[inner_name]].concat(), inner);
        }
        self.0.insert(name, module);
    }

    /// Gives nothing for a path that leads to another crate or to a local name. `goes_on` says that
    /// more segments follow, which matters where a module and a function share a name.
    fn resolve(&self, start: &[String], path: &[String], goes_on: bool, depth: usize) -> Option<Found> {
        let is_in_binary = start.iter().take(2).eq(BINARY);
        let mut module = start.to_vec();
        for (position, segment) in path.iter().enumerate() {
            match segment.as_str() {
                "crate" => module.truncate(if is_in_binary { BINARY.len() } else { 0 }),
                "mnemotest" if position == 0 => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                name => match self.look_up(&module, name, goes_on || position + 1 < path.len(), depth) {
                    Some(Found::Module(inner)) => module = inner,
                    // An item that a macro defines cannot be seen, so it counts for the module that was named.
                    None if position > 0 => return Some(Found::ItemIn(self.0.get(&module)?.file.clone())),
                    found => return found,
                },
            }
        }
        Some(Found::Module(module))
    }

    fn look_up(&self, within: &[String], name: &str, goes_on: bool, depth: usize) -> Option<Found> {
        let module = self.0.get(within).filter(|_| depth < MOST_REEXPORTS)?;
        let child = Some([within, &[name.into()]].concat()).filter(|child| self.0.contains_key(child));
        if goes_on && child.is_some() {
            return child.map(Found::Module);
        }
        let through_a_glob = |found| match found {
            Found::Module(other) => self.look_up(&other, name, goes_on, depth + 1),
            Found::ItemIn(_) => None,
        };
        let own = module.items.contains(name).then(|| Found::ItemIn(module.file.clone()));
        let candidates = own
            .into_iter()
            .chain(self.aliased(within, name, goes_on, depth))
            .chain(child.map(Found::Module));
        let best = candidates.min_by_key(|found| matches!(found, Found::Module(_)) != goes_on);
        best.or_else(|| {
            self.aliased(within, "*", true, depth)
                .into_iter()
                .find_map(through_a_glob)
        })
    }

    fn aliased(&self, within: &[String], name: &str, goes_on: bool, depth: usize) -> Vec<Found> {
        let paths = self.0[within].aliases.iter().filter(|(alias, _)| alias == name);
        paths
            .filter_map(|(_, path)| self.resolve(within, path, goes_on, depth + 1))
            .collect()
    }
}

impl Module {
    fn add_use(&mut self, mut path: Segments, tree: &UseTree, is_reexport: bool) {
        let alias = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_reexport);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_use(path.clone(), tree, is_reexport));
            }
            UseTree::Glob(_) => "*".into(),
            UseTree::Name(last) => {
                path.extend((last.ident != "self").then(|| last.ident.to_string()));
                path[path.len() - 1].clone()
            }
            UseTree::Rename(last) => {
                path.push(last.ident.to_string());
                last.rename.to_string()
            }
        };
        self.aliases.push((alias, path.clone()));
        self.paths.insert((path, is_reexport));
    }

    /// A macro's arguments have no syntax tree, so each run of names and colons is taken for a path.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut path = Segments::new();
        let mut colons = 0;
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
                TokenTree::Ident(name) => {
                    self.paths
                        .insert((std::mem::replace(&mut path, vec![name.to_string()]), false));
                }
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
            colons = 0;
        }
        self.paths.insert((path, false));
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Use(it) => return self.add_use(Vec::new(), &it.tree, !matches!(it.vis, Visibility::Inherited)),
            // Unit tests may use any layer.
            Item::Mod(it) if it.ident == "tests" => return,
            // An exported macro's paths are used by the crate that calls it.
            Item::Macro(it)
                if it
                    .attrs
                    .iter()
                    .any(|attribute| attribute.path().is_ident("macro_export")) =>
            {
                return;
            }
            Item::Mod(it) => {
                let Some((_, items)) = &it.content else { return };
                let mut inner = Module {
                    file: self.file.clone(),
                    ..Module::default()
                };
                items.iter().for_each(|item| inner.visit_item(item));
                return self.inline.push((it.ident.to_string(), inner));
            }
            Item::Const(it) => &it.ident,
            Item::Enum(it) => &it.ident,
            Item::Fn(it) => &it.sig.ident,
            Item::Static(it) => &it.ident,
            Item::Struct(it) => &it.ident,
            Item::Trait(it) => &it.ident,
            Item::Type(it) => &it.ident,
            _ => return visit::visit_item(self, item),
        };
        self.items.insert(name.to_string());
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.insert((
            path.segments.iter().map(|segment| segment.ident.to_string()).collect(),
            false,
        ));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.calls_its_children |= call
            .path
            .segments
            .iter()
            .any(|segment| segment.ident == "attack_modules");
        self.add_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }
}
