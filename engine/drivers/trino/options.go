package trino

import (
	"cmp"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqlsource"
)

func checkSelection(selection driver.Selection) error {
	switch {
	case len(selection.Partitions) > 0:
		return &driver.Error{
			Attribute: "partitions", What: "Trino has no way to name a partition",
			Fix: "Remove partitions, and choose the rows with filter.",
		}
	case selection.RowID:
		return sqlsource.NoRowID(driver.Name{Table: selection.Table})
	case selection.LockCheck:
		return &driver.Error{
			Attribute: "read.lock_check", What: "Trino has no table locks to check", Fix: "Remove lock_check.",
		}
	}
	return cmp.Or(sqlsource.CheckUserSQL("sql", sqlsource.StandardSyntax.TrimQuery(selection.SQL), false),
		sqlsource.CheckUserSQL("filter", selection.Filter, false))
}
