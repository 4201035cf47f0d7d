use itertools::Itertools;
use proptest::prelude::*;

use super::samples::{assert_same_values, expressions, names, points, read, seeded};
use super::*;

fn reprint(text: &str, syntax: Syntax) -> String {
    let mut names = Vec::new();
    parse(text, &mut names).unwrap().print(syntax, &syntax.symbols(&names))
}

#[test]
fn prints_as_a_person_writes() {
    for text in [
        "m*v**2/2",
        "q1*q2/(4*pi*epsilon*r**2)",
        "m_0/sqrt(1 - v**2/c**2)",
        "x**3 - 2*x + 1",
        "-x/(1 + y)",
        "6.674e-11*a**(3/2)",
        "2.0*exp(-x)",
        "(-2)**x",
        "1/x",
    ] {
        assert_eq!(reprint(text, Syntax::Sympy), text);
    }
}

#[test]
fn collects_like_terms_and_factors() {
    assert_eq!(read("x + y + 2*x - y"), read("3*x"));
    assert_eq!(read("x*y*x/y"), read("x**2"));
    assert_eq!(read("sqrt(x*y)*sqrt(x*y)*x"), read("x**2*y"));
    assert_eq!(read("2*(x + y) - (x + y) + x"), read("2*x + y"));
    assert_eq!(read("(9/4)**(-1/2)"), read("2/3"));
    assert_ne!(read("sqrt(x**2)"), read("x"));
}

#[test]
fn counts_operators_constants_and_variables() {
    for (text, size) in [("x + sin(3*y)", 6), ("x - y", 3), ("x/y", 3), ("1/x", 3), ("-x", 2), ("x/sqrt(y)", 4)] {
        assert_eq!(read(text).size(), size, "{text}");
    }
}

#[test]
fn quotes_names_that_sympy_would_misread() {
    assert_eq!(reprint("gamma*E*mass", Syntax::Sympy), "Symbol('gamma')*Symbol('E')*mass");
    assert_eq!(reprint(r"Symbol('it\'s [m/s]')", Syntax::Sympy), r"Symbol('it\'s [m/s]')");
}

#[test]
fn typesets_fractions_and_greek_letters() {
    assert_eq!(reprint("omega_0/sqrt(1 - v**2)", Syntax::Latex), r"\frac{\omega_{\mathrm{0}}}{\sqrt{1 - v^{2}}}");
}

fn symbols<const N: usize>(syntax: Syntax, names: [&str; N]) -> Vec<String> {
    syntax.symbols(&names.map(String::from))
}

#[test]
fn typesets_other_scripts_with_what_pdflatex_has() {
    for (name, wanted) in [
        ("α", r"\alpha"),
        ("\u{2126}", r"\Omega"),
        ("ω_0", r"\omega_{\mathrm{0}}"),
        ("T_σ", r"T_{\sigma}"),
        ("ω₀", r"{\omega{}_{0}}"),
        ("Δt", r"{\Delta\textrm{t}}"),
        ("ẍ", r"\ddot{x}"),
        ("θ\u{307}_1", r"\dot{\theta}_{\mathrm{1}}"),
        ("Ρ", r"\textrm{P}"),
        ("v [µm s⁻¹]", r"{\textrm{v [}\mu\textrm{m s}{}^{-1}\textrm{]}}"),
        ("Größe °C", r"{\textrm{Größe }{}^{\circ}\textrm{C}}"),
        ("масса", r"\textrm{massa}"),
        ("＼x｝", r"\textrm{\textbackslash{}x\}}"),
    ] {
        assert_eq!(symbols(Syntax::Latex, [name]), [wanted]);
    }
    assert_eq!(symbols(Syntax::Latex, ["mu", "μ", "\u{b5}"]), [r"\mu", r"{{\mu}'}", r"{{\mu}''}"]);
}

#[test]
fn names_in_other_scripts_stay_recognisable_in_code() {
    assert_eq!(
        symbols(Syntax::C, ["α", "Δt", "ω₀", "dθ", "λ", "Größe", "масса", "T [°C]", "θερμός", "alpha"]),
        ["alpha", "delta_t", "omega_0", "d_theta", "lambda_2", "grosse", "massa", "t_degc", "thermos", "alpha_2"]
    );
    assert_eq!(symbols(Syntax::Numpy, ["x", "ẋ", "θ\u{308}"]), ["x", "x_dot", "theta_ddot"]);
}

#[test]
fn a_power_of_or_to_no_value_has_none() {
    let columns = [vec![f64::NAN, 1.0, 0.0], vec![0.0, f64::NAN, 0.0]];
    assert_eq!(format!("{:?}", read("x**y").evaluate(&columns, 3)), "[NaN, NaN, 1.0]");
}

#[test]
fn says_where_a_text_goes_wrong() {
    let message = |text: &str| parse(text, &mut names()).unwrap_err().to_string();
    assert!(message("2 x").contains("character 3: expected an operator"));
    assert!(message("foo(x)").contains("`foo` is not a known function"));
    assert!(message(&"(".repeat(10_000)).contains("nests deeper"));
    assert!(message("1e999").contains("too large"));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn printed_text_reads_back(expr in expressions()) {
        assert_same_values(&expr, &read(&expr.print(Syntax::Sympy, &names())), &points(-3.0, 3.0, 30));
    }

    #[test]
    fn any_name_reads_back(name in any::<String>()) {
        let mut names = Vec::new();
        parse(&Syntax::Sympy.symbols(std::slice::from_ref(&name))[0], &mut names).unwrap();
        prop_assert_eq!(names, [name]);
    }

    #[test]
    fn any_names_get_distinct_symbols_in_latin_letters(names in proptest::collection::vec(r"[aα_µμ²é\PC]{0,4}", 6)) {
        let (latex, code) = (Syntax::Latex.symbols(&names), Syntax::Rust.symbols(&names));
        prop_assert!(latex.iter().all_unique() && latex.concat().chars().all(|c| c <= 'ž' && !c.is_control()));
        prop_assert!(code.iter().all_unique() && code.concat().chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    }

    #[test]
    fn what_parses_can_be_printed_and_parsed_again(text in r"([xy012.e()^*/+-]|sin\(|Symbol\('|'|\\| ){0,12}") {
        let mut names = names();
        if let Ok(expr) = parse(&text, &mut names) {
            prop_assert!(parse(&expr.print(Syntax::Sympy, &Syntax::Sympy.symbols(&names)), &mut names).is_ok());
        }
    }
}

#[test]
fn derivatives_are_the_slopes_of_the_values() {
    let compared = std::cell::Cell::new(0);
    proptest!(seeded(500), |(expr in expressions(), constant in 0.5..2.0)| {
        // The last variable is the constant.
        let mut columns = points(0.5, 2.0, 10);
        columns.pop();
        let at = |constant: f64| Tape::of(&expr).differentiate(&columns, &[constant], 0..10);
        let slopes = |step: f64| at(constant + step).0.into_iter().zip(at(constant - step).0).map(move |(a, b)| (a - b) / (2.0 * step));
        let (values, derivatives) = at(constant);
        for (value, found, coarse, fine) in itertools::izip!(values, &derivatives[0], slopes(1e-4), slopes(1e-5)) {
            let is_near = |other: f64, tolerance: f64| (other - fine).abs() <= tolerance * (1.0 + fine.abs());
            let is_smooth = value.abs() < 1e6 && found.is_finite() && is_near(coarse, 1e-5);
            compared.set(compared.get() + usize::from(is_smooth && fine != 0.0));
            prop_assert!(!is_smooth || is_near(*found, 1e-3), "{expr:?}: {found} for {fine}");
        }
    });
    assert!(compared.get() > 1500, "only {} slopes were compared", compared.get());
}

#[test]
fn numbers_are_listed_as_they_are_written() {
    let numbers = super::samples::read("exp(-1.5*y)/(0.25 + x**2.5) + 7.5 + 11.5*x").written_numbers();
    let decimals: Vec<_> = numbers.iter().map(|number| number.value()).collect();
    assert_eq!(decimals, [11.5, 1.5, 2.5, 0.25, 7.5]);
}
