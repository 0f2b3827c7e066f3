//go:build cgo

package odbc

import (
	"testing"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

func TestSQLServersSeventhDigitsAndUUIDs(t *testing.T) {
	for column, finer := range map[api.Descriptor]bool{
		described("datetime2", api.Timestamp, 27, 7):        true,
		described("time", sqlServerTime, 16, 7):             true,
		described("datetimeoffset", sqlServerOffset, 34, 7): true,
		described("datetime2", api.Timestamp, 26, 6):        false,
		described("decimal", api.Decimal, 9, 7):             false,
	} {
		if got := sqlServer.columnOf(column, false).Finer; got != finer {
			t.Errorf("%+v: Finer is %v", column, got)
		}
	}
	if id := sqlServer.columnOf(described("uniqueidentifier", api.GUID, 36, 0), false); id.Order != driver.Collated {
		t.Errorf("a uniqueidentifier has the order %v", id.Order)
	}
}
