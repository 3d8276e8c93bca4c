//! A kernel's arguments, which lie in the kernarg segment as a C struct's members would.

use super::admit_align;
use super::code::{Class, Operand};
use super::kernel::KernelWriter;
use brilgpu_ir::{Diagnostic, Space, Type};

impl KernelWriter<'_> {
    /// Loads every parameter, and gives the declarations.
    pub fn receive_parameters(&mut self) -> Result<Vec<String>, Diagnostic> {
        let (signature, source) = (&self.program.signature, &self.data.module[self.program.kernel]);
        let mut declarations = Vec::new();
        for (number, (members, aggregate)) in signature.arguments().enumerate() {
            let (first, name) = (
                &signature.params[members.start],
                source.argument_name(members.start).unwrap_or("hidden"),
            );
            let plain: String =
                name.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').take(64).collect();
            let name = format!("%arg{number}_{plain}");
            declarations.push(match aggregate {
                Some(whole) => format!(
                    "\n  align({}) kernarg_u8 {name}[{}]",
                    admit_align(whole.align, &source.position)?,
                    whole.size
                ),
                None => format!("\n  kernarg_u{} {name}", 8 * first.ty.size()),
            });
            let start = aggregate.map_or(first.offset, |whole| whole.offset);
            for index in members {
                let param = &signature.params[index];
                let align = aggregate.map_or(8, |whole| whole.align).min(param.ty.size());
                let value =
                    self.receive(param.ty, align, format!("[{name}][{}]", param.offset - start));
                self.values[self.function.params[index]] = Some(value);
            }
        }
        Ok(declarations)
    }

    fn receive(&mut self, ty: Type, align: u64, place: String) -> Operand {
        let load = |bytes: u64| format!("ld_kernarg_align({})_u{}", align.min(bytes), 8 * bytes);
        let place = [Operand::Text(place)];
        if ty.space() == Some(Space::Shared) {
            let offset = self.code.compute(load(4), Class::Single, &place);
            return self.code.compute("stof_group_nonull_u64_u32", Class::Double, &[offset]);
        }
        if ty == Type::BOOL {
            let byte = self.code.compute(load(1), Class::Single, &place);
            return self.code.compute("cmp_ne_b1_u32", Class::Control, &[byte, 0.into()]);
        }
        self.code.compute(load(ty.size()), Class::of(ty), &place)
    }
}
