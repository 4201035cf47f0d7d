//! Physical units: the dimensionless groups of a table, and the unit of each constant.

mod assign;
mod groups;
mod unit;

use itertools::Itertools;

pub use unit::Unit;

use crate::{Dataset, Error};

pub struct Units {
    inputs: Vec<Unit>,
    target: Unit,
}

impl Units {
    /// From declarations written `column=unit`; `None` if there are none.
    pub fn new(declarations: &[String], data: &Dataset) -> Result<Option<Self>, Error> {
        let names = data.names().iter().map(String::as_str).chain([data.target_name()]).collect_vec();
        let mut units = vec![Unit::default(); names.len()];
        for declaration in declarations {
            let bad = || Error::BadOption {
                option: "a unit",
                value: format!("`{declaration}`"),
                wanted: "written like `v=m/s` or `F=kg*m/s^2`",
            };
            let (name, unit) = declaration.rsplit_once('=').ok_or_else(bad)?;
            let unknown = || Error::UnknownColumn {
                name: name.to_owned(),
                known: names.iter().map(|&name| name.to_owned()).collect(),
            };
            units[names.iter().position(|known| *known == name.trim()).ok_or_else(unknown)?] =
                Unit::parse(unit).ok_or_else(bad)?;
        }
        Ok(units.pop().filter(|_| !declarations.is_empty()).map(|target| Self { inputs: units, target }))
    }
}
