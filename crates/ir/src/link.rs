//! Joins programs, and the files they import, into one program without imports.
//!
//! The programs given share one namespace, in which a definition replaces a declaration of the
//! same name. An imported file keeps its own: only what is imported from it, and what that uses,
//! comes along, renamed where the name is taken. So does what a file marks `internal`. A
//! declaration in an imported file is met by what the programs given define or import.

use crate::ast::{Function, Import, ImportedFunction, Param, Program};
use crate::{Diagnostic, Names, Opcode, Space, Type};
use rustc_hash::FxHashMap;

/// Finds and reads imported files, which linking itself cannot.
pub trait Loader {
    /// What identifies the file that `import` names, as seen from the file `importer`.
    fn locate(&mut self, import: &Import, importer: &str) -> Result<String, Diagnostic>;
    fn load(&mut self, file: &str) -> Result<Program, Vec<Diagnostic>>;
}

/// A function's file and its place there.
type Origin = (usize, usize);

struct File {
    identity: String,
    program: Program,
    /// What each `@name` in the file refers to.
    scope: FxHashMap<String, Origin>,
    linkages: Vec<Linkage>,
}

#[derive(Clone, Copy, PartialEq)]
enum Linkage {
    Public,
    Internal,
    Declared,
}

impl Linkage {
    fn of(function: &Function) -> Self {
        if function.is_marked(Opcode::Extern) {
            Self::Declared
        } else if function.is_marked(Opcode::Internal) && !function.is_marked(Opcode::Kernel) {
            Self::Internal
        } else {
            Self::Public
        }
    }
}

impl File {
    fn new(identity: String, program: Program) -> Self {
        Self { identity, program, scope: FxHashMap::default(), linkages: Vec::new() }
    }
}

struct Linker {
    files: Vec<File>,
    errors: Vec<Diagnostic>,
}

/// Links `programs`, each with the identity that `loader` would give its file.
pub fn link(
    programs: Vec<(String, Program)>,
    loader: &mut dyn Loader,
) -> Result<Program, Vec<Diagnostic>> {
    let roots = programs.len();
    let files = programs.into_iter().map(|(identity, program)| File::new(identity, program));
    let mut linker = Linker { files: files.collect(), errors: Vec::new() };
    (0..roots).for_each(|file| linker.define_own_names(file));
    let mut next = 0;
    while next < linker.files.len() {
        linker.import_into(next, loader);
        next += 1;
    }
    // Going on would only report each use of what could not be imported.
    if !linker.errors.is_empty() {
        return Err(linker.errors);
    }
    let program = linker.gather(roots);
    if linker.errors.is_empty() { Ok(program) } else { Err(linker.errors) }
}

impl Linker {
    fn function(&self, (file, index): Origin) -> &Function {
        &self.files[file].program.functions[index]
    }

    fn linkage(&self, (file, index): Origin) -> Linkage {
        self.files[file].linkages[index]
    }

    fn define_own_names(&mut self, file: usize) {
        let File { program, scope, linkages, .. } = &mut self.files[file];
        *linkages = program.functions.iter().map(Linkage::of).collect();
        for (index, function) in program.functions.iter().enumerate() {
            let (_, first) = scope.entry(function.name.clone()).or_insert((file, index));
            if linkages[*first] == Linkage::Declared {
                *first = index;
            } else if *first != index && linkages[index] != Linkage::Declared {
                let hidden = [*first, index].iter().any(|&one| linkages[one] == Linkage::Internal);
                // The checker reports the others, with all else that is wrong.
                let message = format!("`@{}` is defined twice", function.name);
                self.errors.extend(hidden.then(|| Diagnostic::at(&function.position, message)));
            }
        }
    }

    fn import_into(&mut self, importer: usize, loader: &mut dyn Loader) {
        for import in std::mem::take(&mut self.files[importer].program.imports) {
            let source = match self.open(&import, importer, loader) {
                Ok(source) => source,
                Err(errors) => {
                    self.errors.extend(errors);
                    continue;
                }
            };
            for wanted in &import.functions {
                let error = self.import_one(&import.path, wanted, source, importer).err();
                self.errors.extend(
                    error.map(|error| Diagnostic { position: import.position.clone(), ..error }),
                );
            }
        }
    }

    fn import_one(
        &mut self,
        path: &str,
        wanted: &ImportedFunction,
        source: usize,
        importer: usize,
    ) -> Result<(), Diagnostic> {
        let Some(origin) = self.exported(source, &wanted.name) else {
            let error = Diagnostic::new(format!("\"{path}\" has no function `@{}`", wanted.name));
            let functions = self.files[source].program.functions.iter();
            let kernels = functions.filter(|function| function.is_marked(Opcode::Kernel));
            let names: Vec<_> =
                kernels.take(20).map(|kernel| format!("`@{}`", kernel.name)).collect();
            return Err(if names.is_empty() {
                error
            } else {
                error.note(format!("it has the kernels {}", names.join(", ")))
            });
        };
        let local = wanted.alias.as_ref().unwrap_or(&wanted.name);
        if self.files[importer].scope.insert(local.clone(), origin).is_some() {
            return Err(Diagnostic::new(format!(
                "`@{local}` is imported, but that name is already taken"
            )));
        }
        // A launch passes a count for these, so the checker cannot see that the unit is wrong.
        let unit = |param: &Param| {
            let shared =
                Type::from_name(&param.ty).ok().filter(|ty| ty.space() == Some(Space::Shared));
            shared.and_then(Type::pointee).map(Type::size)
        };
        let mut pairs = wanted.stated_params.iter().zip(&self.function(origin).params);
        let is_kernel = || self.function(origin).is_marked(Opcode::Kernel);
        match pairs.find(|(stated, real)| {
            unit(stated).is_some() && unit(stated) != unit(real) && is_kernel()
        }) {
            Some((Param { name, ty }, real)) => Err(Diagnostic::new(format!(
                "`{name}` of `@{local}` is a `{}`, not a `{ty}`",
                real.ty
            ))),
            None => Ok(()),
        }
    }

    /// Bril text cannot spell a name such as `sum<3>`, so it also answers to `sum_3_`.
    fn exported(&self, file: usize, wanted: &str) -> Option<Origin> {
        let scope = &self.files[file].scope;
        let is_own = |&(name, &origin): &(&String, &Origin)| self.is_own(file, name, origin);
        let in_text = |name: &str| {
            name.replace(|c: char| !c.is_ascii_alphanumeric() && !"%.".contains(c), "_")
        };
        let respelled = || {
            let mut found = scope.iter().filter(is_own).filter(|(name, _)| in_text(name) == wanted);
            found.next().filter(|_| found.next().is_none())
        };
        scope.get_key_value(wanted).filter(is_own).or_else(respelled).map(|(_, &origin)| origin)
    }

    /// A file exports what it defines, unless that is internal, and not what it imports.
    fn is_own(&self, file: usize, name: &str, origin: Origin) -> bool {
        origin.0 == file
            && self.function(origin).name == name
            && self.linkage(origin) != Linkage::Internal
    }

    fn open(
        &mut self,
        import: &Import,
        importer: usize,
        loader: &mut dyn Loader,
    ) -> Result<usize, Vec<Diagnostic>> {
        let identity =
            loader.locate(import, &self.files[importer].identity).map_err(|e| vec![e])?;
        if let Some(known) = self.files.iter().position(|file| file.identity == identity) {
            return Ok(known);
        }
        // Listed before it is read, so that a broken file is reported once.
        let file = self.files.len();
        self.files.push(File::new(identity, Program::default()));
        self.files[file].program = loader.load(&self.files[file].identity)?;
        self.define_own_names(file);
        Ok(file)
    }

    /// The shared namespace of the programs given, and their functions that stay.
    fn merge_roots(&mut self, roots: usize) -> (FxHashMap<String, Origin>, Vec<Origin>) {
        let mut shared = FxHashMap::<String, Origin>::default();
        let origins: Vec<Origin> = (0..roots)
            .flat_map(|file| (0..self.files[file].program.functions.len()).map(move |i| (file, i)))
            .filter(|&origin| self.linkage(origin) != Linkage::Internal)
            .collect();
        let (declared, defined): (Vec<Origin>, _) =
            origins.iter().partition(|&&origin| self.linkage(origin) == Linkage::Declared);
        for &origin in defined.iter().chain(&declared) {
            shared.entry(self.function(origin).name.clone()).or_insert(origin);
        }
        // A second definition stays, for the checker to report.
        let stays = |&origin: &Origin| {
            self.linkage(origin) != Linkage::Declared
                || shared[&self.function(origin).name] == origin
        };
        let (kept, replaced): (Vec<Origin>, _) = origins.into_iter().partition(stays);
        for declaration in replaced {
            self.compare_signatures(declaration, shared[&self.function(declaration).name]);
        }
        (shared, kept)
    }

    fn compare_signatures(&mut self, declaration: Origin, definition: Origin) {
        let (declaration, definition) = (self.function(declaration), self.function(definition));
        let types = |function: &Function| {
            let written = function.params.iter().map(|param| &param.ty).chain(&function.result);
            written.map(Type::from_name).collect::<Vec<_>>()
        };
        let agree = |pair| matches!(pair, (Ok(ours), Ok(theirs)) if Type::passes_for(ours, theirs) || Type::passes_for(theirs, ours));
        let arity = |function: &Function| (function.params.len(), function.result.is_some());
        if arity(declaration) != arity(definition)
            || !types(declaration).into_iter().zip(types(definition)).all(agree)
        {
            let name = &declaration.name;
            let message = format!("`@{name}` is declared here with other types than it has");
            let error = Diagnostic::at(&declaration.position, message);
            if !self.errors.contains(&error) {
                self.errors.push(error);
            }
        }
    }

    fn gather(&mut self, roots: usize) -> Program {
        let (shared, mut order) = self.merge_roots(roots);
        let mut final_names: FxHashMap<Origin, String> =
            order.iter().map(|&origin| (origin, self.function(origin).name.clone())).collect();
        let mut names = Names::default();
        // An imported `@main` is not the program's.
        shared.keys().map(String::as_str).chain(["main"]).for_each(|name| names.reserve(name));
        let mut linked = Program::default();
        while let Some(&origin) = order.get(linked.functions.len()) {
            let mut function = self.take_body(origin);
            function.name = final_names[&origin].clone();
            for instr in function.instrs_mut() {
                for name in &mut instr.funcs {
                    let Some(target) = self.resolve(name, origin.0, roots, &shared) else {
                        let message = format!("`@{name}` is not defined");
                        // The checker reports these too, with all else that is wrong, unless
                        // another file's function would be taken for the missing one.
                        if self.files.len() > 1 {
                            self.errors.push(Diagnostic::at(&instr.position, message));
                        }
                        continue;
                    };
                    let final_name = final_names.entry(target).or_insert_with(|| {
                        order.push(target);
                        names.fresh(&self.function(target).name)
                    });
                    name.clone_from(final_name);
                }
            }
            linked.functions.push(function);
        }
        linked.structs = self.files.drain(..roots).flat_map(|file| file.program.structs).collect();
        linked
    }

    /// Moves a function's body out, leaving its name and types.
    fn take_body(&mut self, (file, index): Origin) -> Function {
        let function = &mut self.files[file].program.functions[index];
        Function { body: std::mem::take(&mut function.body), ..function.clone() }
    }

    fn resolve(
        &mut self,
        name: &str,
        file: usize,
        roots: usize,
        shared: &FxHashMap<String, Origin>,
    ) -> Option<Origin> {
        let in_shared = || shared.get(name).copied();
        let Some(&origin) = self.files[file].scope.get(name) else {
            return in_shared().filter(|_| file < roots);
        };
        let own_name = &self.function(origin).name;
        match self.linkage(origin) {
            Linkage::Declared => {
                let imported =
                    self.files[..roots].iter().filter_map(|root| root.scope.get(own_name));
                let mut candidates = shared.get(own_name).into_iter().chain(imported).copied();
                let Some(definition) =
                    candidates.find(|&found| self.linkage(found) == Linkage::Public)
                else {
                    return shared.get(own_name).copied().or(Some(origin));
                };
                self.compare_signatures(origin, definition);
                Some(definition)
            }
            Linkage::Public if origin.0 < roots => shared.get(own_name).copied(),
            _ => Some(origin),
        }
    }
}
