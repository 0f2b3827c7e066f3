package sqlserver

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltext"
)

const (
	// maxRowBytes limits a row's columns of fixed size. Others move out of the row when it is full.
	maxRowBytes = 8060
	// rowHeaderBytes come before a bit for each column, which says whether it is NULL.
	rowHeaderBytes = 6
)

var fixedBits = map[string]int{
	"bit": 1, "tinyint": 8, "smallint": 16, "int": 32, "bigint": 64, "real": 32, "float": 64, "smallmoney": 32,
	"money": 64, "date": 24, "smalldatetime": 32, "datetime": 64, "uniqueidentifier": 128,
}

// bitsOf is what a column takes in every row, and is zero where its size varies.
func bitsOf(declaration string) int {
	declaration, _, _ = strings.Cut(declaration, " COLLATE ")
	declared := sqltext.ParseType(declaration)
	// A size steps up after each of these digits.
	steps := func(digits ...int) (count int) {
		for _, limit := range digits {
			if declared.Size > limit {
				count++
			}
		}
		return count
	}
	switch declared.Bare {
	case "decimal", "numeric":
		return 8 * (5 + 4*steps(9, 19, 28))
	case "time":
		return 8 * (3 + steps(2, 4))
	case "datetime2":
		return 8 * (6 + steps(2, 4))
	case "datetimeoffset":
		return 8 * (8 + steps(2, 4))
	case "binary", "char":
		return 8 * declared.Size
	case "nchar":
		return 16 * declared.Size
	}
	return fixedBits[declared.Bare]
}

// CheckColumns implements driver.InspectionAbilities.CheckColumns.
func (s *session) CheckColumns(_ context.Context, table driver.Name, fields []driver.Field) error {
	bits := 0
	for _, field := range fields {
		bits += bitsOf(dialect.ColumnType(field))
	}
	bytes := rowHeaderBytes + (len(fields)+7)/8 + (bits+7)/8
	if bytes <= maxRowBytes {
		return nil
	}
	return &driver.Error{
		Attribute: "exclude_columns",
		What: fmt.Sprintf("A row of %s needs %d bytes, and one in SQL Server can have %d",
			table, bytes, maxRowBytes),
		Why: "That counts only the columns of fixed size, such as numbers, times and nchar.",
		Fix: "Leave some out with exclude_columns, give them smaller types with column_types, " +
			"or divide the columns between two tables.",
	}
}
