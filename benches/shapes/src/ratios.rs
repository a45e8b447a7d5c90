//! The figures that end a comparison with a peer.

use rock_core::DataType;

/// The geometric mean of positive numbers.
pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// Two lines for all types together, if there are several, and two for each. Single precision comes
/// last, and is not named: scripts read that line.
pub fn sum_up(ratios: &[(DataType, f64)]) -> String {
    let of = |wanted: &dyn Fn(DataType) -> bool| {
        Vec::from_iter(ratios.iter().filter(|it| wanted(it.0)).map(|it| it.1))
    };
    let mut text = String::new();
    if ratios.iter().any(|it| it.0 != ratios[0].0) {
        text += &lines("in all types, ", of(&|_| true));
    }
    for &input in DataType::INPUTS.iter().filter(|&&input| input != DataType::F32) {
        text += &lines(&format!("in {input}, "), of(&|other| other == input));
    }
    text + &lines("", of(&|input| input == DataType::F32))
}

fn lines(which: &str, mut ratios: Vec<f64>) -> String {
    ratios.sort_by(f64::total_cmp);
    let (Some(least), count) = (ratios.first(), ratios.len()) else { return String::new() };
    let (median, mean) =
        ((ratios[(count - 1) / 2] + ratios[count / 2]) / 2.0, geometric_mean(&ratios));
    format!(
        "{which}median {median:.3}, least {least:.3}\n\
         {which}geometric mean of {count} ratios: {mean:.3}\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use DataType::{F16, F32};

    #[test]
    fn the_last_line_is_the_mean_in_single_precision() {
        let expected = "in all types, median 2.000, least 1.000\n\
            in all types, geometric mean of 3 ratios: 2.000\n\
            in f16, median 2.000, least 2.000\n\
            in f16, geometric mean of 1 ratios: 2.000\n\
            median 2.500, least 1.000\n\
            geometric mean of 2 ratios: 2.000\n";
        assert_eq!(sum_up(&[(F32, 4.0), (F16, 2.0), (F32, 1.0)]), expected);
        assert_eq!(sum_up(&[]), "");
    }
}
