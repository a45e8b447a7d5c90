//! Reading a table of products from CSV, as editors and spreadsheets save it.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rock_kernels::{DataType, Op, Shape, Types};

/// The shapes that are timed in `f32` unless others are named.
pub const DEFAULT: &str = include_str!("../gemm-shapes.csv");

/// The shapes of other types that are timed with them.
pub const OTHER_TYPES: &str = include_str!("../gemm-types.csv");

/// The largest file that is read.
pub const MOST_BYTES: usize = 1 << 20;

/// A batch of products of dense, column-major matrices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Product {
    /// What the results call it.
    pub name: String,
    /// The types of its matrices.
    pub types: Types,
    /// How A and B are stored.
    pub ops: [Op; 2],
    /// m, n and k.
    pub sizes: [usize; 3],
    /// The number of products.
    pub batch: usize,
}

impl Product {
    /// The same, as rock-kernels takes it.
    pub fn shape(&self) -> Shape {
        let ([op_a, op_b], [m, n, k]) = (self.ops, self.sizes);
        Shape::new(op_a, op_b, m, n, k).batch(self.batch)
    }

    /// Elements in one A, one B and one C.
    pub fn elements(&self) -> [usize; 3] {
        let [m, n, k] = self.sizes;
        [m * k, k * n, m * n]
    }

    /// Bytes in all of A, of B and of C, or `usize::MAX` if they are more.
    pub fn bytes(&self) -> [usize; 3] {
        let types = [self.types.input(), self.types.input(), self.types.output()];
        let elements = self.elements().map(|each| each.saturating_mul(self.batch));
        [0, 1, 2].map(|index| elements[index].saturating_mul(types[index].size()))
    }

    /// Real multiplications and additions in the whole batch.
    pub fn operations(&self) -> f64 {
        let each = if self.types.input().is_complex() { 8.0 } else { 2.0 };
        each * self.sizes.iter().map(|&size| size as f64).product::<f64>() * self.batch as f64
    }

    /// Its transposes and sizes, as in `TN 512x512x64 x96`, after its type unless that is `f32`.
    pub fn describe(&self) -> String {
        let ([a, b], [m, n, k]) =
            (self.ops.map(|op| if op == Op::None { 'N' } else { 'T' }), self.sizes);
        let batch = if self.batch > 1 { format!(" x{}", self.batch) } else { String::new() };
        let input = self.types.input();
        let input = if input == DataType::F32 { String::new() } else { format!("{input} ") };
        format!("{input}{a}{b} {m}x{n}x{k}{batch}")
    }
}

/// Each column, then its other names. Case, spaces and punctuation are ignored.
const COLUMNS: [&[&str]; 8] = [
    &["name", "shape", "label"],
    &["op_a", "transa", "transposea"],
    &["op_b", "transb", "transposeb"],
    &["m"],
    &["n"],
    &["k"],
    &["batch", "batchcount", "batchsize", "batches"],
    &["dtype", "datatype"],
];

/// A row that is neither blank nor a comment, and the line that it starts on.
type Row = (usize, Vec<String>);

/// Reads the products in a file's `bytes`.
///
/// The header names the columns `op_a`, `op_b`, `m`, `n` and `k`, and optionally `name`, `batch`
/// and `dtype`, in any order. Other columns, and rows above the header, are ignored.
pub fn parse(bytes: &[u8]) -> Result<Vec<Product>> {
    ensure!(bytes.len() <= MOST_BYTES, "it is longer than {MOST_BYTES} bytes");
    let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
    // The header is the row that names most columns, under the separator that reveals most.
    let candidates = [b',', b';', b'\t', b'|'].into_iter().filter_map(|separator| {
        let rows = split(&text, separator);
        let known = |row: &Row| {
            row.1.iter().filter_map(|cell| column_named(cell)).collect::<HashSet<_>>().len()
        };
        let (header, count) =
            rows.iter().map(known).enumerate().rev().max_by_key(|found| found.1)?;
        Some((count, header, rows))
    });
    let Some((2.., header, rows)) = candidates.rev().max_by_key(|candidate| candidate.0) else {
        bail!("it has no header; line 1 should be like `name,op_a,op_b,m,n,k,batch`");
    };
    let (header_line, titles) = &rows[header];
    let places = find_columns(titles).with_context(|| format!("line {header_line}"))?;

    let mut products: Vec<Product> = Vec::new();
    // Files that were joined repeat their header.
    for (line, cells) in rows[header + 1..].iter().filter(|row| row.1 != *titles) {
        let read = || {
            let extra = cells.iter().skip(titles.len()).find(|cell| !cell.is_empty());
            ensure!(
                extra.is_none(),
                "it has {} cells, and the header {}",
                cells.len(),
                titles.len()
            );
            let product = read_product(&places, cells)?;
            let is_taken = products.iter().any(|other| other.name == product.name);
            ensure!(!is_taken, "an earlier line is called {:?} too; rename one", product.name);
            Ok(product)
        };
        products.push(read().with_context(|| format!("line {line}"))?);
    }
    ensure!(!products.is_empty(), "no shape follows the header on line {header_line}");
    Ok(products)
}

/// UTF-16 with its mark, UTF-8, or failing both, Latin-1: only names can differ by it.
fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => str::from_utf8(bytes)
            .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned),
    };
    // Marks of byte order and of a file's end, and spaces of no width.
    text.replace(['\u{feff}', '\u{1a}', '\u{200b}'], "")
}

fn split(text: &str, separator: u8) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    let (mut line, mut counted) = (1, 0);
    let rows =
        reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok).map(|record| {
            // A record's position lies before any empty lines that were skipped to reach it.
            let before = record.position().map_or(counted, |position| position.byte() as usize);
            let start = text.len() - text[before..].trim_start_matches('\n').len();
            line += text[counted..start].matches('\n').count();
            counted = start;
            let cells =
                record.iter().map(|cell| cell.trim().trim_matches(['"', '\'']).trim().to_owned());
            (line, cells.collect::<Vec<_>>())
        });
    let has_content =
        |row: &Row| row.1.iter().any(|cell| !cell.is_empty()) && !row.1[0].starts_with(['#', '`']);
    rows.filter(has_content).collect()
}

fn column_named(title: &str) -> Option<usize> {
    let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let title = plain(title);
    COLUMNS.iter().position(|names| names.iter().any(|name| plain(name) == title))
}

fn find_columns(titles: &[String]) -> Result<[Option<usize>; 8]> {
    let mut places = [None; 8];
    for (place, title) in titles.iter().enumerate() {
        if let Some(column) = column_named(title) {
            let earlier = places[column].replace(place);
            ensure!(earlier.is_none(), "two columns give `{}`; remove one", COLUMNS[column][0]);
        }
    }
    if let Some(missing) = (1..6).find(|&column| places[column].is_none()) {
        bail!("the header has no column `{}`; it has {titles:?}", COLUMNS[missing][0]);
    }
    // Left unread, a misspelt batch column would silently make every batch 1.
    let looks_like_batch = |title: &&String| title.to_lowercase().contains("bat");
    if let (None, Some(title)) = (places[6], titles.iter().find(looks_like_batch)) {
        bail!("the column {title:?} is not understood; call the batch count `batch`");
    }
    Ok(places)
}

fn read_product(places: &[Option<usize>; 8], cells: &[String]) -> Result<Product> {
    let cell =
        |column: usize| places[column].and_then(|place| cells.get(place)).map_or("", |cell| cell);
    let refusal = |column: usize, wanted: &str| {
        anyhow!("`{}` is {:?}; write {wanted}", COLUMNS[column][0], cell(column))
    };
    let input = match cell(7).to_lowercase().as_str() {
        "" | "f32" | "fp32" | "float32" | "float" => DataType::F32,
        "f16" | "fp16" | "float16" | "half" => DataType::F16,
        "bf16" | "bfloat16" => DataType::Bf16,
        "f64" | "fp64" | "float64" | "double" => DataType::F64,
        "c32" => DataType::C32,
        "c64" => DataType::C64,
        "i8" | "int8" => DataType::I8,
        _ => return Err(refusal(7, "f16, bf16, f32, f64, c32, c64 or i8")),
    };
    let op = |column| match cell(column).to_lowercase().as_str() {
        "n" | "none" => Ok(Op::None),
        "t" | "transpose" => Ok(Op::Transpose),
        // The conjugate of a real number is itself.
        "c" if !input.is_complex() => Ok(Op::Transpose),
        _ => Err(refusal(column, "N or T")),
    };
    let size = |column| {
        let wanted = "a whole number from 1 to 2147483647, in digits alone";
        whole_number(cell(column)).ok_or_else(|| refusal(column, wanted))
    };
    let (ops, sizes) = ([op(1)?, op(2)?], [size(3)?, size(4)?, size(5)?]);
    let batch = if cell(6).is_empty() { 1 } else { size(6)? };
    let printable = cell(0).replace(char::is_control, " ");
    let name = printable.split_whitespace().collect::<Vec<_>>().join(" ");
    let product = Product { name, types: Types::usual(input), ops, sizes, batch };
    Ok(if product.name.is_empty() {
        Product { name: product.describe(), ..product }
    } else {
        product
    })
}

/// Reads `4096`, `4096.0`, `4.096E+03`, `4,096` or `4 096`.
///
/// `4.000` could be 4 or 4000, and is refused.
fn whole_number(text: &str) -> Option<usize> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let text = [".0", ".00", ",0", ",00"]
        .iter()
        .find_map(|zeros| text.strip_suffix(zeros))
        .unwrap_or(text);
    if let Some((mantissa, exponent)) = text.split_once(['e', 'E']) {
        // A spreadsheet may have rounded 4096 to 4.10E+03, so every digit must be there.
        let (units, decimals) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
        let (kept, rest) = decimals.split_at_checked(exponent.parse().ok()?)?;
        let is_whole = rest.bytes().all(|digit| digit == b'0');
        return is_whole.then(|| whole_number(&format!("{units}{kept}")))?;
    }
    let groups: Vec<_> =
        text.split([',', '.', '_', '\'', '’', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_grouped =
        (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    let is_ambiguous = groups.len() == 2 && groups[1] == "000" && text.contains(['.', ',']);
    let digits = groups.concat();
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit());
    if !is_plain || is_ambiguous || (groups.len() > 1 && (!is_grouped || digits.starts_with('0'))) {
        return None;
    }
    digits.parse::<i32>().ok().filter(|&number| number > 0).map(|number| number as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = "name,op_a,op_b,m,n,k,batch\nfirst,T,N,4096,2,3,1\nsecond,N,T,5,6,7,8\n";

    fn refusal(text: &str) -> String {
        format!("{:#}", parse(text.as_bytes()).unwrap_err())
    }

    #[test]
    fn the_default_shapes_are_all_read() {
        for text in [DEFAULT, OTHER_TYPES] {
            assert_eq!(parse(text.as_bytes()).unwrap().len(), text.lines().count() - 1);
        }
    }

    #[test]
    fn a_type_is_read_by_any_usual_name_and_tells_shapes_apart() {
        let read = |rows: &str| parse(format!("op_a,op_b,m,n,k,Data Type\n{rows}").as_bytes());
        let products = read("N,T,1,2,3, BFloat16\nN,T,1,2,3,\nN,T,1,2,3,C64").unwrap();
        let names: Vec<_> = products.iter().map(|product| &product.name).collect();
        assert_eq!(names, ["bf16 NT 1x2x3", "NT 1x2x3", "c64 NT 1x2x3"]);
        assert_eq!(
            format!("{:#}", read("N,T,1,2,3,f8").unwrap_err()),
            "line 2: `dtype` is \"f8\"; write f16, bf16, f32, f64, c32, c64 or i8"
        );
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let expected = [
            Product {
                name: "first".into(),
                types: Types::of::<f32>(),
                ops: [Op::Transpose, Op::None],
                sizes: [4096, 2, 3],
                batch: 1,
            },
            Product {
                name: "second".into(),
                types: Types::of::<f32>(),
                ops: [Op::None, Op::Transpose],
                sizes: [5, 6, 7],
                batch: 8,
            },
        ];
        let texts = [
            PLAIN.to_owned(),
            format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")),
            PLAIN.replace('\n', "\r"),
            format!(
                "sep=;\nMy shapes, v2\n\n{};;;\n",
                PLAIN.replace(',', ";").replace("4096", "4.096")
            ),
            format!("```csv\n{}```\n", PLAIN.replace("4096", "4.0960E+03")),
            PLAIN.replace(',', "\t").replace("4096", "4096.0"),
            PLAIN.replace(',', " , ").replace('\n', ",\n\n# a comment\n"),
            PLAIN.replace("first", "\"first\"").replace("4096", "\"4,096\""),
            "K,N,M,Batch Count,TransB,Op A,Name,notes\n3,2,4096,,n,t,first,\n7,6,5,8,t,n,second,x"
                .into(),
        ];
        for text in texts {
            assert_eq!(parse(text.as_bytes()).expect(&text), expected, "{text}");
        }
        let utf16: Vec<_> =
            format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(parse(&utf16).unwrap(), expected);
    }

    #[test]
    fn a_bad_row_is_refused_by_its_line() {
        for (row, reason) in [
            ("x,N,Q,1,1,1,1", "`op_b` is \"Q\""),
            ("x,N,N,0,1,1,1", "`m` is \"0\""),
            ("x,N,N,1,-4,1,1", "`n` is \"-4\""),
            ("x,N,N,1,1,2.5,1", "`k` is \"2.5\""),
            ("x,N,N,1,1,4.000,1", "`k` is \"4.000\""),
            ("x,N,N,1,1,4.10E+03,1", "`k` is \"4.10E+03\""),
            ("x,N,N,1,1,1,2147483648", "`batch` is"),
            ("x,N,N,1,1", "`k` is \"\""),
            ("x,N,N,4,096,1,1,1", "it has 8 cells"),
            ("first,N,N,1,1,1,1", "an earlier line"),
        ] {
            let message = refusal(&format!("{PLAIN}\n\n{row}\n").replace('\n', "\r\n"));
            assert!(message.starts_with(&format!("line 6: {reason}")), "{message}");
        }
    }

    #[test]
    fn a_bad_header_is_refused_with_what_it_lacks() {
        assert!(refusal("").contains("no header"));
        assert!(refusal("x,N,N,1,1,1,1\n").contains("no header"));
        assert!(
            refusal(&PLAIN.replace(",k,", ",depth,"))
                .starts_with("line 1: the header has no column `k`")
        );
        assert!(refusal(&PLAIN.replace("batch", "m")).contains("two columns give `m`"));
        assert!(
            refusal(&PLAIN.replace("batch", "nbatch")).contains("\"nbatch\" is not understood")
        );
        assert!(refusal("op_a,op_b,m,n,k\n").contains("no shape follows"));
    }

    #[test]
    fn damage_gives_an_error_or_valid_shapes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut bytes = PLAIN.as_bytes().to_vec();
            for _ in 0..rng.usize(1..5) {
                let at = rng.usize(..bytes.len());
                bytes[at] = if rng.bool() { rng.u8(..) } else { b",;\"\n\r0.#"[rng.usize(..8)] };
            }
            for product in parse(&bytes).unwrap_or_default() {
                assert!(!product.name.is_empty() && product.operations() > 0.0, "{product:?}");
            }
        }
    }
}
