//! The least debug information that gives instructions their source lines.

use std::collections::HashMap;

use super::{Attachment, Function, MetadataKind, Module, Name, NodeId, Value};

/// A line of 0 is not known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

pub struct DebugInfo {
    unit: NodeId,
    signature: NodeId,
    files: HashMap<String, NodeId>,
    /// The part of each function that is in each file.
    scopes: HashMap<(NodeId, NodeId), NodeId>,
}

impl DebugInfo {
    pub fn new(module: &mut Module) -> Self {
        const WARN_ON_MISMATCH: i32 = 2;
        const VERSION: i32 = 3;
        let file =
            module.add_special_node("!DIFile(filename: \"module\", directory: \"\")".to_owned());
        let unit = module.add_special_node(format!(
            "distinct !DICompileUnit(language: DW_LANG_C, file: {file}, emissionKind: LineTablesOnly)"
        ));
        let [behaviour, version] = [WARN_ON_MISMATCH, VERSION].map(|word| Value::i32(word).into());
        let flag = module.node([behaviour, "Debug Info Version".into(), version]);
        module.add_named_metadata("llvm.dbg.cu", [unit]);
        module.add_named_metadata("llvm.module.flags", [flag]);
        let signature = module.add_special_node("!DISubroutineType(types: !{})".to_owned());
        Self { unit, signature, files: HashMap::new(), scopes: HashMap::new() }
    }

    /// Gives the scope of the function's instructions.
    pub fn describe(
        &mut self,
        module: &mut Module,
        function: &mut Function,
        start: Place,
    ) -> NodeId {
        let (name, file) = (&function.symbol.name, self.file(module, start.file));
        let node = module.add_special_node(format!(
            "distinct !DISubprogram(name: {name}, file: {file}, line: {}, type: {}, unit: {}, \
             spFlags: DISPFlagDefinition)",
            start.line, self.signature, self.unit
        ));
        function.attachments.push(Attachment { kind: MetadataKind::Debug, node });
        node
    }

    pub(crate) fn location(
        &mut self,
        module: &mut Module,
        function: NodeId,
        place: Place,
    ) -> NodeId {
        let file = self.file(module, place.file);
        let scope = self.scopes.entry((function, file)).or_insert_with(|| {
            let part =
                format!("!DILexicalBlockFile(scope: {function}, file: {file}, discriminator: 0)");
            module.add_special_node(part)
        });
        let (line, column) = (place.line, u16::try_from(place.column).unwrap_or(0));
        module.add_special_node(format!(
            "!DILocation(line: {line}, column: {column}, scope: {scope})"
        ))
    }

    fn file(&mut self, module: &mut Module, path: &str) -> NodeId {
        *self.files.entry(path.to_owned()).or_insert_with(|| {
            module.add_special_node(format!(
                "!DIFile(filename: {}, directory: \"\")",
                Name::from(path)
            ))
        })
    }
}
