package csv

import (
	"context"
	"strconv"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/drivers/files/internal/format/csv/records"
)

// MinPartBytes is a variable for the tests.
var MinPartBytes int64 = 16 << 20

// part is the lines of a file that begin from start up to end. It is the whole file when end is zero.
//
// A cut assumes that the line feed there is outside quotes. If the part before began well and the
// assumption is wrong, that part ends in an open quote, so no wrong cut goes unnoticed.
type part struct {
	file       driver.File
	start, end int64
	layout     records.Layout
}

func (p part) isLast() bool { return p.end == 0 || p.end == p.file.Size }

// Split gives each file to a thread, and cuts those that would keep one busy for too long.
func (r *relation) Split(ctx context.Context, query driver.Query) (queries []driver.Query, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	share := max(MinPartBytes, r.totalBytes()/int64(2*r.selection.Threads))
	for _, file := range r.selection.Files.Read {
		parts := []part{{file: file}}
		if count := file.Size / share; count > 1 && !r.undivided && !r.selection.RowID {
			if parts, err = r.cut(ctx, file, count); err != nil {
				return nil, err
			}
		}
		for _, p := range parts {
			query.Part = strconv.Itoa(len(r.parts))
			r.parts[query.Part], queries = p, append(queries, query)
		}
	}
	if len(queries) == 0 {
		return []driver.Query{query}, nil
	}
	return queries, nil
}

func (r *relation) cut(ctx context.Context, file driver.File, count int64) (parts []part, err error) {
	var layout records.Layout
	err = r.open(ctx, part{file: file}, func(f *records.File) error {
		layout = f.Layout
		return nil
	})
	if !layout.Divisible {
		return []part{{file: file}}, err
	}
	for i := range count {
		parts = append(parts, part{
			file: file, start: file.Size * i / count, end: file.Size * (i + 1) / count, layout: layout,
		})
	}
	return parts, err
}

// Estimate gives no figure for compressed files.
func (r *relation) Estimate(context.Context, driver.Query) (driver.Estimate, error) {
	if r.sampledBytes == 0 || r.sampledZipped {
		return driver.Estimate{}, nil
	}
	return driver.Estimate{Rows: int64(float64(r.totalBytes()) * float64(r.sampledRows) / float64(r.sampledBytes))}, nil
}

func (r *relation) totalBytes() (total int64) {
	for _, file := range r.selection.Files.Read {
		total += file.Size
	}
	return total
}
