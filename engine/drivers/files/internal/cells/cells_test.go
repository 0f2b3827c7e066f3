package cells_test

import (
	"errors"
	"math/big"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/drivers/files/internal/cells"
)

func rulesOf(t *testing.T, csv driver.CSV) *cells.Rules {
	t.Helper()
	rules, err := cells.NewRules(csv)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

// infer takes each value for a file of its own, divided at semicolons.
func infer(rules *cells.Rules, was *cells.Column, values ...string) cells.Column {
	all := rules.NewEvidence(was)
	for _, value := range values {
		evidence := rules.NewEvidence(was)
		evidence.See(value, ';', func() string { return "here" })
		all.Add(evidence)
	}
	return all.Infer(was, true)
}

// convert prints what the values load as.
func convert(
	rules *cells.Rules, column cells.Column, field driver.Field, values ...string,
) (printed []string, err error) {
	builder := batch.NewBuilder([]driver.Field{field}, memory.DefaultAllocator, func(record arrow.RecordBatch) error {
		defer record.Release()
		for row := range int(record.NumRows()) {
			if printed = append(printed, "NULL"); record.Column(0).IsValid(row) {
				printed[row] = string(batch.PrinterOf(field.Type, record.Column(0))(nil, row))
			}
		}
		return nil
	})
	converter := rules.Converter(column, field, builder.Columns[0])
	for _, value := range values {
		if err := errors.Join(converter(value, false), builder.EndRow(0)); err != nil {
			return nil, err
		}
	}
	return printed, builder.Flush()
}

func TestInference(t *testing.T) {
	const same = ""
	for _, c := range []struct {
		csv                    driver.CSV
		values, native, loaded string
	}{
		{values: "1|-2| 30 ||0", native: "bigint", loaded: "1|-2|30|NULL|0"},
		{values: "9223372036854775807|-9223372036854775808", native: "bigint"},
		{values: "9223372036854775808|1", native: "decimal(38,0)"},
		{values: strings.Repeat("9", 39), native: "text"},
		{values: "1" + strings.Repeat("0", 40), native: "text"},
		{values: "12|007", native: "text"},
		{values: "+4915112345", native: "text"},
		{values: "12E3", native: "text"},
		{values: "1.5|.25|3", native: "decimal(18,2)", loaded: "1.50|0.25|3.00"},
		{values: "0.30000000000000004", native: "decimal(33,17)"},
		{values: "123456789012345678.12", native: "decimal(38,2)"},
		{values: "1e-05|0.5|NaN", native: "double"},
		{values: "1e-05|0.12345678901234567891", native: "text"},
		{values: "NaN", native: "text"},
		{values: "12,5|1.234,56", native: "decimal(18,2) with a decimal comma", loaded: "12.50|1234.56"},
		{values: "1\u00a0234,5", native: "decimal(17,1) with a decimal comma", loaded: "1234.5"},
		{values: "1,234.5|1,000", native: "decimal(17,1)", loaded: "1234.5|1000.0"},
		{values: "192.168.100.200", native: "text"},
		{values: "123 456 789", native: "text"},
		{values: "1 200|950", native: "text"},
		{csv: driver.CSV{DecimalSeparator: ","}, values: "601 234 567", native: "text"},
		{csv: driver.CSV{DecimalSeparator: ","}, values: "1 200", native: "bigint", loaded: "1200"},
		{values: "1 200|3,5", native: "decimal(17,1) with a decimal comma", loaded: "1200.0|3.5"},
		{values: "1'200|3.5", native: "decimal(17,1)", loaded: "1200.0|3.5"},
		{values: `NA|4|N/A|#N/A| NULL |\N`, native: "bigint", loaded: "NULL|4|NULL|NULL|NULL|NULL"},
		{values: "NA|2026-03-01", native: "date", loaded: "NULL|2026-03-01"},
		{values: "TRUE|NA", native: "boolean", loaded: "true|NULL"},
		{values: "NA|DE|NULL", native: "text"},
		{values: "NA", native: "text"},
		{
			csv: driver.CSV{DecimalSeparator: ","}, values: "1,234|1.000", native: "decimal(19,3) with a decimal comma",
			loaded: "1.234|1000.000",
		},
		{csv: driver.CSV{DecimalSeparator: "."}, values: "1,234", native: "bigint", loaded: "1234"},
		{csv: driver.CSV{NullStrings: []string{"NA"}}, values: "NA|4", native: "bigint", loaded: "NULL|4"},
		{values: "TRUE|false|t", native: "boolean", loaded: "true|false|true"},
		{values: "f|f", native: "text"},
		{values: "T|F", native: "text"},
		{values: "2026-03-01| ", native: "date", loaded: "2026-03-01|NULL"},
		{values: "2026-02-30", native: "text"},
		{values: "infinity", native: "text"},
		{
			values: "2026-03-01|2026-03-01T10:00:00.25", native: "timestamp",
			loaded: "2026-03-01 00:00:00|2026-03-01 10:00:00.25",
		},
		{
			values: "2026-03-01 10:00:00+02|2026-03-01 10:00:00 UTC", native: "timestamptz",
			loaded: "2026-03-01 08:00:00|2026-03-01 10:00:00",
		},
		{values: "2026-03-01 10:00:00Z|2026-03-01 10:00:00", native: "text"},
		{values: "2026-03-01 10:00:00.1234567", native: "text"},
		{values: "03/04/2026|25/4/2026", native: "date as %d/%m/%Y", loaded: "2026-04-03|2026-04-25"},
		{
			values: "3/25/2026 12:05 AM|3/4/2026 1:05:09 pm", native: "timestamp as %m/%d/%Y",
			loaded: "2026-03-25 00:05:00|2026-03-04 13:05:09",
		},
		{values: "1 May 2026", native: "date as %d %b %Y", loaded: "2026-05-01"},
		{values: "31/02/2026", native: "text"},
		{values: "1.2.10", native: "text"},
		{
			csv: driver.CSV{DateFormat: "%-m/%-d/%Y"}, values: "03/04/2026", native: "date as %-m/%-d/%Y",
			loaded: "2026-03-04",
		},
		{csv: driver.CSV{DateFormat: "%Y%m%d"}, values: "20260304", native: "date as %Y%m%d", loaded: "2026-03-04"},
		{csv: driver.CSV{DateFormat: "%d/%m/%Y"}, values: "2026-03-04", native: "date"},
		{csv: driver.CSV{DateFormat: "%d/%m/%Y"}, values: "03/04/2026|03/25/2026", native: "text"},
		{
			csv: driver.CSV{TimestampFormat: "%d.%m.%y %H.%M.%S.%f %z"}, values: "03.04.26 10.00.01.5 +0100",
			native: "timestamptz as %d.%m.%y %H.%M.%S.%f %z", loaded: "2026-04-03 09:00:01.5",
		},
		{values: "10:00:00|23:59:59.5", native: "time"},
		{values: "1:30", native: "text"},
		{values: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", native: "uuid"},
		{values: "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", native: "text"},
		{values: " |", native: "text", loaded: " |NULL"},
	} {
		rules, values := rulesOf(t, c.csv), strings.Split(c.values, "|")
		column := infer(rules, nil, values...)
		if c.loaded == same {
			c.loaded = c.values
		}
		loaded, err := convert(rules, column, driver.Field{Type: column.Type}, values...)
		if column.Native() != c.native || column.Doubt != nil || strings.Join(loaded, "|") != c.loaded {
			t.Errorf("%s: got %s, %v, %q, %v", c.values, column.Native(), column.Doubt, loaded, err)
		}
	}
}

func TestDoubts(t *testing.T) {
	for values, want := range map[string]string{
		"03/04/2026":       `date_format = "%d/%m/%Y" } or "%m/%d/%Y"`,
		"03.04.2026 10:00": `date_format = "%d.%m.%Y" } or "%m.%d.%Y"`,
		"25/04/26":         `date_format = "%d/%m/%y" }.`,
		"5|1,234":          `decimal_separator = "." } or ","`,
		"101,102,103":      "decimal_separator",
		"1.234|12,5":       "decimal_separator",
	} {
		column := infer(rulesOf(t, driver.CSV{}), nil, strings.Split(values, "|")...)
		if column.Doubt == nil || !strings.Contains(column.Doubt.Explain("c").Fix, want) {
			t.Errorf("%s: got %s, %v", values, column.Native(), column.Doubt)
		}
	}
}

func TestLaterFiles(t *testing.T) {
	for _, c := range []struct{ first, later, native, fix string }{
		{"1", "1.5", "decimal(20,1)", ""},
		{"1.25", "7", "decimal(18,2)", ""},
		{"1.25", "0.125", "decimal(19,3)", ""},
		{"1.25", "123456789012345678", "decimal(38,2)", ""},
		{"1", "2,5", "decimal(20,1) with a decimal comma", ""},
		{"x", "1,234", "text", ""},
		{"25/04/2026", "03/04/2026", "date as %d/%m/%Y", ""},
		{"25/04/2026", "2026-04-26", "date", ""},
		{"25/04/2026", "04/26/2026", "date as %d/%m/%Y", `date_format = "%m/%d/%Y"`},
		{"2,5", "1.234", "decimal(17,1) with a decimal comma", "column_types"},
		{"1.5", "2,5", "decimal(17,1)", `decimal_separator = ","`},
		{"25/04/2026|2026-04-26", "04/27/2026", "date", "date_format"},
		{"25/04/2026|2026-04-26", "01/05/2026", "date as %d/%m/%Y", ""},
		{"1", "007", "bigint", `column_types = { "c" = "text" }`},
		{"1", "N/A", "bigint", ""},
		{"1", "n.a.", "bigint", `null_strings = ["n.a."]`},
		{"1", "1 200", "bigint", ""},
		{"2,5", "1 200", "decimal(17,1) with a decimal comma", ""},
		{"12345678901234567890.5", "0.25", "decimal(38,1)", `column_types = { "c" = "decimal(38,2)" }`},
		{"2026-03-01", "2026-03-01 10:00", "date", `column_types = { "c" = "timestamp" }`},
		{"2026-03-01 10:00", "2026-03-01 10:00Z", "timestamp", `"text"`},
		{"true", "1", "boolean", `"text"`},
	} {
		rules := rulesOf(t, driver.CSV{})
		var was *cells.Column
		for value := range strings.SplitSeq(c.first, "|") {
			was = new(infer(rules, was, value))
		}
		column := infer(rules, was, c.later)
		field, fix := driver.Field{Name: "c", Type: column.Type}, ""
		if _, err := convert(rules, column, field, c.later); err != nil {
			fix = rules.Misfit(field, cells.Example{Value: c.later}, err).Fix
		}
		if column.Native() != c.native || !strings.Contains(fix, c.fix) || (fix == "") != (c.fix == "") {
			t.Errorf("%s, then %s: got %s and %q", c.first, c.later, column.Native(), fix)
		}
	}
}

func TestChosenTypes(t *testing.T) {
	rules := rulesOf(t, driver.CSV{DateFormat: "%d/%m/%Y"})
	for _, c := range []struct{ kind, value, want string }{
		{"integer", "007", "7"}, {"smallint", "70000", ""}, {"integer", "1,234", ""}, {"integer", "2.000", ""},
		{"integer", "2.0", "2"}, {"boolean", "Yes", "true"}, {"boolean", "0", "false"},
		{"real", "0.1", "0.1"}, {"real", "16777217", ""}, {"decimal(4,1)", "1.25", ""}, {"decimal(4,1)", "1000", ""},
		{"decimal(4,1)", "-999.9", "-999.9"}, {"decimal(4,2)", "1.x", ""},
		{"timestamptz", "03/04/2026 10:00", "2026-04-03 10:00:00"},
		{"date", "03/04/26", ""}, {"date", "29/02/2026", ""}, {"time", "1:30 PM", "13:30:00"},
		{"json", `{"a": 1}`, `{"a": 1}`}, {"json", "{", ""},
		{"uuid", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	} {
		wanted, _ := driver.ParseType(c.kind)
		loaded, err := convert(rules, cells.Column{Type: driver.Type{Kind: driver.Text}},
			driver.Field{Type: wanted, Chosen: true}, c.value)
		if strings.Join(loaded, "") != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s as %s: got %q, %v", c.value, c.kind, loaded, err)
		}
	}
}

func TestBadFormats(t *testing.T) {
	for _, format := range []string{"dd/mm/yyyy", "%d/%m", "%Y-%m-%d %I:%M", "%Y-%m-%d %Z", "%Y-%m-%Q"} {
		if _, err := cells.NewRules(driver.CSV{TimestampFormat: format}); err == nil {
			t.Errorf("%s is accepted", format)
		}
	}
}

// FuzzInferredTypesHoldTheirValues also compares plain numbers with math/big.
func FuzzInferredTypesHoldTheirValues(f *testing.F) {
	for _, seed := range [][2]string{
		{"1", "-2.50"}, {"1.234,5", "3"}, {"1e+5", "inf"}, {"25/3/2026 1:00 pm", ""}, {"2026-03-01T10:00Z", "infinity"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Add("1 200", "0.5")
	ungrouped := strings.NewReplacer("'", "", " ", "", "\u00a0", "", "\u202f", "")
	f.Fuzz(func(t *testing.T, one, other string) {
		if !utf8.ValidString(one) || !utf8.ValidString(other) {
			return
		}
		rules := rulesOf(t, driver.CSV{})
		column := infer(rules, nil, one, other)
		loaded, err := convert(rules, column, driver.Field{Type: column.Type}, one, other)
		if err != nil {
			t.Fatalf("%s: %v", column.Native(), err)
		}
		for i, value := range []string{one, other} {
			if !column.Type.IsExactNumber() || column.Style != "" || loaded[i] == "NULL" {
				continue
			}
			given, _ := new(big.Rat).SetString(ungrouped.Replace(strings.TrimSpace(value)))
			if held, _ := new(big.Rat).SetString(loaded[i]); given.Cmp(held) != 0 {
				t.Fatalf("%s became %s", value, loaded[i])
			}
		}
	})
}
