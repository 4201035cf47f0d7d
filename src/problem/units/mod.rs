//! Physical units: the dimensionless groups of a table, and the unit of each constant.

mod assign;
mod notation;
mod unit;

pub use unit::Unit;

use crate::data::names::position;
use crate::data::{Dataset, TimeAxis};
use crate::runtime::Error;

pub struct Units {
    pub inputs: Vec<Unit>,
    pub target: Unit,
}

impl Units {
    /// From declarations written `column=unit`; `None` if there are none.
    pub fn new(declarations: &[String], data: &Dataset) -> Result<Option<Self>, Error> {
        let names = [data.names(), &[data.target_name().to_owned()]].concat();
        let of_times = |axis: &Option<TimeAxis>| axis.as_ref().and_then(|axis| Unit::parse(axis.unit().symbol()));
        let mut units: Vec<_> =
            data.time_axes().iter().chain([&None]).map(|axis| of_times(axis).unwrap_or_default()).collect();
        for declaration in declarations {
            let bad = || Error::BadOption {
                option: "a unit",
                value: format!("`{declaration}`"),
                wanted: "written like `v=m/s`, `F=kg*m/s^2` or `c=J/(kg K)`",
            };
            let (name, unit) = declaration.rsplit_once('=').ok_or_else(bad)?;
            let column = position(&names, name)?;
            let own = data.time_axes().get(column).and_then(of_times);
            units[column] = Unit::parse(unit).ok_or_else(bad)?;
            if own.is_some_and(|own| own.to_string() != units[column].to_string()) {
                return Err(Error::Conflict("a column of dates or times is counted in another unit; give it none"));
            }
        }
        Ok(units.pop().filter(|_| !declarations.is_empty()).map(|target| Self { inputs: units, target }))
    }
}
