//! Reading a table of products from CSV.

use anyhow::{Context, Result, anyhow, bail, ensure};
use rock_core::DataType;

use crate::Product;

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

/// Reads the products in the `text` of a CSV file.
///
/// The header names the columns `op_a`, `op_b`, `m`, `n` and `k`, and optionally `name`, `batch`
/// and `dtype`, in any order. Other columns, empty rows and lines that begin with `#` are ignored.
pub(crate) fn parse(text: &str) -> Result<Vec<Product>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.comment(Some(b'#')).trim(csv::Trim::All).flexible(true);
    let mut reader = reader.from_reader(text.as_bytes());
    let titles: Vec<String> = reader.headers()?.iter().map(String::from).collect();
    // The `N` of a row of data would pass for the title `n`.
    ensure!(
        titles.iter().filter_map(|title| column_named(title)).any(|column| column != 4),
        "it has no header; line 1 should be like `name,op_a,op_b,m,n,k,batch`, with commas between \
         the columns, and is {:?}",
        titles.join(",")
    );
    let places = find_columns(&titles)?;

    let mut products: Vec<Product> = Vec::new();
    for (row, cells) in (1..).zip(reader.deserialize::<Vec<String>>()) {
        let cells = cells?;
        if cells.iter().all(String::is_empty) {
            continue;
        }
        let read = || {
            let (count, columns) = (cells.len(), titles.len());
            let has_extra = cells.iter().skip(columns).any(|cell| !cell.is_empty());
            ensure!(!has_extra, "it has {count} cells, and the header {columns}");
            let product = read_product(&places, &cells)?;
            let is_taken = products.iter().any(|other| other.name == product.name);
            ensure!(!is_taken, "an earlier row is called {:?} too; rename one", product.name);
            Ok(product)
        };
        products.push(read().with_context(|| format!("row {row}, {:?}", cells.join(",")))?);
    }
    ensure!(!products.is_empty(), "no shape follows the header");
    Ok(products)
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
    let is_transposed = |column| match cell(column).to_lowercase().as_str() {
        "n" | "none" => Ok(false),
        "t" | "transpose" => Ok(true),
        // The conjugate of a real number is itself.
        "c" if !input.is_complex() => Ok(true),
        _ => Err(refusal(column, "N or T")),
    };
    let size = |column| {
        let wanted = "a whole number from 1 to 2147483647, in digits alone";
        let number = cell(column).parse::<i32>().ok().filter(|&number| number > 0);
        number.map(|number| number as usize).ok_or_else(|| refusal(column, wanted))
    };
    let transposed = [is_transposed(1)?, is_transposed(2)?];
    let sizes = [size(3)?, size(4)?, size(5)?];
    let batch = if cell(6).is_empty() { 1 } else { size(6)? };
    let printable = cell(0).replace(char::is_control, " ");
    let name = printable.split_whitespace().collect::<Vec<_>>().join(" ");
    let product = Product { name, input, transposed, sizes, batch };
    Ok(if product.name.is_empty() {
        Product { name: product.describe(), ..product }
    } else {
        product
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = "name,op_a,op_b,m,n,k,batch\nfirst,T,N,4096,2,3,1\nsecond,N,T,5,6,7,8\n";

    fn refusal(text: &str) -> String {
        format!("{:#}", parse(text).unwrap_err())
    }

    #[test]
    fn the_default_shapes_are_all_read() {
        for text in crate::choice::BUILT_IN {
            assert_eq!(parse(text).unwrap().len(), text.lines().count() - 1);
        }
    }

    #[test]
    fn a_type_is_read_by_any_usual_name_and_tells_shapes_apart() {
        let read = |rows: &str| parse(&format!("op_a,op_b,m,n,k,Data Type\n{rows}"));
        let products = read("N,T,1,2,3, BFloat16\nN,T,1,2,3,\nN,T,1,2,3,C64").unwrap();
        let names: Vec<_> = products.iter().map(|product| &product.name).collect();
        assert_eq!(names, ["bf16 NT 1x2x3", "NT 1x2x3", "c64 NT 1x2x3"]);
        assert_eq!(
            format!("{:#}", read("N,T,1,2,3,f8").unwrap_err()),
            "row 1, \"N,T,1,2,3,f8\": `dtype` is \"f8\"; write f16, bf16, f32, f64, c32, c64 or i8"
        );
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let expected = [
            Product {
                name: "first".into(),
                input: DataType::F32,
                transposed: [true, false],
                sizes: [4096, 2, 3],
                batch: 1,
            },
            Product {
                name: "second".into(),
                input: DataType::F32,
                transposed: [false, true],
                sizes: [5, 6, 7],
                batch: 8,
            },
        ];
        let texts = [
            PLAIN.to_owned(),
            format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")),
            PLAIN.replace('\n', "\r"),
            PLAIN.replace(',', " , ").replace('\n', ",\n\n# a comment\n"),
            PLAIN.replace("first", "\"first\""),
            "K,N,M,Batch Count,TransB,Op A,Name,notes\n3,2,4096,,n,t,first,\n7,6,5,8,t,n,second,x"
                .into(),
        ];
        for text in texts {
            assert_eq!(parse(&text).expect(&text), expected, "{text}");
        }
    }

    #[test]
    fn a_bad_row_is_refused_and_quoted() {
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
            ("first,N,N,1,1,1,1", "an earlier row"),
        ] {
            let message = refusal(&format!("{PLAIN}\n\n{row}\n").replace('\n', "\r\n"));
            assert!(message.starts_with(&format!("row 3, {row:?}: {reason}")), "{message}");
        }
    }

    #[test]
    fn a_bad_header_is_refused_with_what_it_lacks() {
        assert!(refusal("").contains("no header"));
        assert!(refusal(&PLAIN.replace(',', ";")).contains("with commas between"));
        assert!(refusal("x,N,N,1,1,1,1\n").contains("no header"));
        assert!(
            refusal(&PLAIN.replace(",k,", ",depth,")).starts_with("the header has no column `k`")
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
            for product in parse(&String::from_utf8_lossy(&bytes)).unwrap_or_default() {
                assert!(!product.name.is_empty() && product.operations() > 0.0, "{product:?}");
            }
        }
    }
}
