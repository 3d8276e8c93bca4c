//! Writes one PTX kernel for all the cases of a file. Each column is an array in the kernel's one
//! buffer, with an element for each thread.

use crate::table::{Case, Column, File, Row};

#[derive(Clone, Copy, PartialEq)]
pub enum Operands {
    /// A case's code appears once, and thread `i` runs its row `i`. Registers have their types.
    Loaded,
    /// It appears once for each row, with constants for inputs. Registers are plain bits.
    Immediate,
}

pub struct Kernel<'a> {
    pub text: String,
    pub threads: usize,
    pub buffer: Vec<u8>,
    pub checks: Vec<Check<'a>>,
}

/// Where one result of one row is stored.
pub struct Check<'a> {
    pub case: &'a Case,
    pub row: &'a Row,
    pub output: usize,
    pub offset: usize,
}

/// `%at4` is the thread's place in an array of 4-byte elements at the start of the buffer.
const PROLOGUE: &str = ".address_size 64
.visible .entry cases(.param .u64 buffer) {
.reg .b32 %word;
.reg .b64 %buffer, %at1, %at2, %at4, %at8;
ld.param.u64 %buffer, [buffer];
mov.u32 %word, %tid.x;
mad.wide.u32 %at1, %word, 1, %buffer;
mad.wide.u32 %at2, %word, 2, %buffer;
mad.wide.u32 %at4, %word, 4, %buffer;
mad.wide.u32 %at8, %word, 8, %buffer;
";

/// Whole vectors, which compile faster than masked ones. A longer table is cut into pieces.
const THREADS: usize = 16;

/// What a result holds until it is written.
const UNWRITTEN: u64 = 0xa5a5_a5a5_a5a5_a5a5;

impl<'a> Kernel<'a> {
    pub fn new(file: &'a File, operands: Operands) -> Self {
        let threads = match operands {
            Operands::Loaded => THREADS,
            Operands::Immediate => 1,
        };
        let text = format!("{}{PROLOGUE}", file.directives);
        let mut kernel = Self { text, threads, buffer: Vec::new(), checks: Vec::new() };
        for case in &file.cases {
            case.rows.chunks(threads).for_each(|rows| kernel.block(case, rows, operands));
        }
        kernel.line("ret;\n}".to_owned());
        kernel
    }

    fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    fn block(&mut self, case: &'a Case, rows: &'a [Row], operands: Operands) {
        self.line("{".to_owned());
        for column in case.inputs.iter().chain(&case.outputs) {
            self.declare(column, operands);
        }
        let mut code = case.code.clone();
        for (index, column) in case.inputs.iter().enumerate() {
            let values = rows.iter().map(|row| column.ty.bits_of(&row.inputs[index]));
            let values: Vec<_> = values.collect();
            if operands == Operands::Loaded {
                self.load(column, &values);
                continue;
            }
            self.set(column, values[0]);
            let constant = column.ty.immediate(values[0]);
            if let Some(constant) = constant.filter(|_| !column.register.starts_with('%')) {
                code = with_operand(&code, &column.register, &constant);
            }
        }
        self.line(code);
        for (output, column) in case.outputs.iter().enumerate() {
            let offsets = (self.buffer.len()..).step_by(column.ty.size());
            let check = |(row, offset)| Check { case, row, output, offset };
            self.checks.extend(rows.iter().zip(offsets).map(check));
            self.store(column);
        }
        self.line("}".to_owned());
    }

    fn declare(&mut self, Column { register, ty }: &Column, operands: Operands) {
        let is_fundamental = !ty.name.contains('x') && !matches!(&*ty.name, "bf16" | "tf32");
        if ty.name == "pred" || is_fundamental && operands == Operands::Loaded {
            self.line(format!(".reg .{} {register};", ty.name));
        } else {
            self.line(format!(".reg .b{} {register};", ty.bits()));
        }
    }

    /// The address of the thread's element in a new array. Spare threads repeat the rows.
    fn new_array(&mut self, size: usize, values: &[u64]) -> String {
        let address = format!("[%at{size}+{}]", self.buffer.len());
        for value in values.iter().cycle().take(self.threads) {
            self.buffer.extend(&value.to_le_bytes()[..size]);
        }
        self.buffer.resize(self.buffer.len().next_multiple_of(8), 0);
        address
    }

    fn load(&mut self, Column { register, ty }: &Column, values: &[u64]) {
        let address = self.new_array(ty.size(), values);
        self.line(match ty.bits() {
            1 => format!("ld.global.b32 %word, {address}; setp.ne.b32 {register}, %word, 0;"),
            bits => format!("ld.global.b{bits} {register}, {address};"),
        });
    }

    fn set(&mut self, Column { register, ty }: &Column, value: u64) {
        self.line(match ty.bits() {
            1 => format!("mov.pred {register}, {value};"),
            8 => format!("cvt.u8.u32 {register}, {value};"),
            bits => format!("mov.b{bits} {register}, {value:#x};"),
        });
    }

    fn store(&mut self, Column { register, ty }: &Column) {
        let address = self.new_array(ty.size(), &[UNWRITTEN]);
        self.line(match ty.bits() {
            1 => format!("selp.b32 %word, 1, 0, {register}; st.global.b32 {address}, %word;"),
            bits => format!("st.global.b{bits} {address}, {register};"),
        });
    }
}

/// The code with a constant wherever this register is a whole source operand.
fn with_operand(code: &str, register: &str, constant: &str) -> String {
    let replace = |code: String, end| {
        code.replace(&format!(", {register}{end}"), &format!(", {constant}{end}"))
    };
    [',', ';'].into_iter().fold(code.to_owned(), replace)
}
