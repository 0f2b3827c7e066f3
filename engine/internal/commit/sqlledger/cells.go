package sqlledger

import (
	"database/sql"
	"encoding/json"
	"strconv"
	"time"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/literal"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/plan"
)

// cell ties a column of a bookkeeping table to a field of a Go value. Empty text is NULL.
type cell struct {
	driver.Field
	get func() string
	set func(string) error
	// added is set for a column that an earlier release's table lacks until a load adds it.
	added bool
}

func field(name string, kind driver.Kind) driver.Field {
	return driver.Field{Name: name, Type: driver.Type{Kind: kind}}
}

func textCell[T ~string](name string, value *T) cell {
	return cell{
		Field: field(name, driver.Text),
		get:   func() string { return string(*value) },
		set:   func(text string) error { *value = T(text); return nil },
	}
}

func countCell(name string, value *int64) cell { return scaledCell(name, value, 1) }

func scaledCell[T ~int64](name string, value *T, unit T) cell {
	return cell{
		Field: field(name, driver.Bigint),
		get:   func() string { return strconv.FormatInt(int64(*value/unit), 10) },
		set: func(text string) error {
			count, err := strconv.ParseInt(text, 10, 64)
			*value = T(count) * unit
			return err
		},
	}
}

// foundCell is one count of a load's comparison. It is NULL for a load that did not compare.
func foundCell(name string, found **plan.Differences, count func(*plan.Differences) *int64) cell {
	return cell{
		Field: field(name, driver.Bigint),
		get: func() string {
			if *found == nil {
				return ""
			}
			return countCell(name, count(*found)).get()
		},
		set: func(text string) error {
			if *found == nil {
				*found = new(plan.Differences)
			}
			return countCell(name, count(*found)).set(text)
		},
		added: true,
	}
}

func timeCell(name string, value *time.Time) cell {
	return cell{
		Field: field(name, driver.Timestamptz),
		get: func() string {
			if value.IsZero() {
				return ""
			}
			return literal.FormatMoment(driver.Timestamptz, value.UnixMicro())
		},
		set: func(text string) error {
			micros, err := literal.ParseMoment(driver.Timestamptz, []byte(text))
			*value = time.UnixMicro(micros).UTC()
			return err
		},
	}
}

func jsonCell[T ledger.Definition | ledger.Progress](name string, value *T) cell {
	return cell{
		Field: field(name, driver.Text),
		get: func() string {
			encoded, _ := json.Marshal(value) // strings, numbers and maps of them cannot fail
			return string(encoded)
		},
		set: func(text string) error { return json.Unmarshal([]byte(text), value) },
	}
}

func fields(cells []cell) []driver.Field {
	list := make([]driver.Field, len(cells))
	for i, c := range cells {
		list[i] = c.Field
	}
	return list
}

func scan(row driver.Row, cells []cell) error {
	for i, c := range cells {
		if !row[i].Valid {
			continue
		}
		if err := c.set(row[i].String); err != nil {
			return Unreadable(c.Name, err)
		}
	}
	return nil
}

// Unreadable is the error for a column whose value no release has written.
func Unreadable(column string, cause error) error {
	return &driver.Error{
		What:  "The bookkeeping column " + column + " cannot be read",
		Cause: cause,
		Fix:   "Undo the edit to the _dataload_ tables, or restore them from a backup.",
	}
}

func textsOf(cells []cell) map[string]string {
	texts := map[string]string{}
	for _, c := range cells {
		if text := c.get(); text != "" {
			texts[c.Name] = text
		}
	}
	return texts
}

func scanTexts(texts map[string]string, cells []cell) error {
	row := make(driver.Row, len(cells))
	for i, c := range cells {
		row[i] = sql.NullString{String: texts[c.Name], Valid: texts[c.Name] != ""}
	}
	return scan(row, cells)
}

// optionalCountCell is NULL for nil.
func optionalCountCell(name string, count **int64) cell {
	return cell{
		Field: field(name, driver.Bigint),
		get: func() string {
			if *count == nil {
				return ""
			}
			return countCell(name, *count).get()
		},
		set: func(text string) error {
			*count = new(int64)
			return countCell(name, *count).set(text)
		},
		added: true,
	}
}
