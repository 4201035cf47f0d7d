//! Physical units: the dimensionless groups of a table, and the unit of each constant.

mod assign;
mod groups;
mod notation;
mod unit;

pub use unit::Unit;

use crate::data::names::position;
use crate::{Dataset, Error};

pub struct Units {
    inputs: Vec<Unit>,
    target: Unit,
}

impl Units {
    /// From declarations written `column=unit`; `None` if there are none.
    pub fn new(declarations: &[String], data: &Dataset) -> Result<Option<Self>, Error> {
        let names = [data.names(), &[data.target_name().to_owned()]].concat();
        let mut units = vec![Unit::default(); names.len()];
        for declaration in declarations {
            let bad = || Error::BadOption {
                option: "a unit",
                value: format!("`{declaration}`"),
                wanted: "written like `v=m/s`, `F=kg*m/s^2` or `c=J/(kg K)`",
            };
            let (name, unit) = declaration.rsplit_once('=').ok_or_else(bad)?;
            units[position(&names, name)?] = Unit::parse(unit).ok_or_else(bad)?;
        }
        Ok(units.pop().filter(|_| !declarations.is_empty()).map(|target| Self { inputs: units, target }))
    }
}
