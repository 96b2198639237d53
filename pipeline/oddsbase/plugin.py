"""The public names with which a plugin declares its tables. See docs/plugins.md."""

from oddsbase.tables.declare import Column, Equation, Invariant, Table
from oddsbase.tables.partitionings import ByTotal, Whole
from oddsbase.tables.rule_tables import rule_table
from oddsbase.tables.scope import Bound

__all__ = ["Bound", "ByTotal", "Column", "Equation", "Invariant", "Table", "Whole", "rule_table"]
