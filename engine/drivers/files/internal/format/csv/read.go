package csv

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/drivers/files/internal/format/csv/records"
)

func (r *relation) Read(
	ctx context.Context, query driver.Query, mem memory.Allocator, emit func(arrow.RecordBatch) error,
) error {
	builder := batch.NewBuilder(query.Fields, mem, emit)
	err := r.eachRow(ctx, query, func(file driver.File, f *records.File) (func() error, error) {
		return r.rowReader(file, f, query.Fields, builder)
	})
	if err != nil {
		return err
	}
	return builder.Flush()
}

func (r *relation) Count(ctx context.Context, query driver.Query) (rows int64, err error) {
	err = r.eachRow(ctx, query, func(driver.File, *records.File) (func() error, error) {
		return func() error { rows++; return nil }, nil
	})
	return rows, err
}

// prepareFile is called for an open file, and returns what to call for each of its rows.
type prepareFile func(driver.File, *records.File) (func() error, error)

// eachRow goes through the rows of the query's files.
func (r *relation) eachRow(ctx context.Context, query driver.Query, prepare prepareFile) error {
	left := cmp.Or(query.Limit, math.MaxInt64)
	for _, p := range r.partsOf(query) {
		if left == 0 {
			break
		}
		var seen *ending
		err := r.open(ctx, p, func(f *records.File) error {
			seen = r.newEnding(p.file, f.Layout)
			take, err := prepare(p.file, f)
			if err != nil {
				return err
			}
			return p.takeRows(f, left, seen, take)
		})
		if seen != nil {
			if total := r.refuseTotal(ctx, seen); total != nil {
				return total
			}
		}
		switch cut := p.end > 0; {
		case err != nil && cut && ctx.Err() == nil && !driver.IsTransient(err):
			return r.readWhole()
		case err != nil:
			return err
		case cut && seen.rows == 0 && (p.start == 0 || p.isLast()):
			return r.readWhole()
		}
		left -= seen.rows
	}
	return nil
}

// takeRows calls take for up to limit of the part's rows, and shows each to seen.
func (p part) takeRows(f *records.File, limit int64, seen *ending, take func() error) error {
	seen.partial = p.start > 0
	if !p.isLast() {
		f.EndsEarly()
	}
	for seen.rows < limit {
		if err := f.Next(); records.IsEnd(err) {
			seen.reached = p.isLast()
			return nil
		} else if err != nil {
			return err
		}
		seen.see(f)
		if err := take(); err != nil {
			// The value that does not fit may be a total's label, which has a better error.
			seen.reached = p.end == 0 && records.IsEnd(f.Next())
			return err
		}
	}
	return nil
}

func (r *relation) partsOf(query driver.Query) (parts []part) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if query.Part != "" {
		return []part{r.parts[query.Part]}
	}
	for _, file := range r.selection.Files.Read {
		parts = append(parts, part{file: file})
	}
	return parts
}

// readWhole asks for another read with the files undivided, after any failure in a cut file. Either the cut was wrong,
// or the fault's line must be counted. It also does when the first or the last part has no data, since the rows
// that are skipped, or a total, may then lie in another.
func (r *relation) readWhole() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.undivided = true
	return driver.ErrReadAgain
}

// open has read work on a part, and then makes sure that the file stayed as it was listed.
func (r *relation) open(ctx context.Context, p part, read func(*records.File) error) (err error) {
	stored, err := r.store.Read(ctx, p.file, max(0, p.start-1))
	if err != nil {
		return err
	}
	defer func() {
		if changed := stored.Close(); changed != nil && ctx.Err() == nil {
			err = changed
		}
	}()
	var content io.Reader = stored
	if p.end > 0 {
		if content, err = linesBetween(stored, p.start, p.end); err != nil {
			return err
		}
	}
	if p.start > 0 {
		return read(p.layout.Resume(content))
	}
	file, err := records.Open(p.file.Name, content, r.options)
	if err != nil {
		return err
	}
	return read(file)
}

// Seek implements driver.Relation. It is never called, since a cursor selects no rows of a file.
func (*relation) Seek(context.Context, driver.Query, driver.Place) (string, bool, error) {
	return "", false, errors.ErrUnsupported
}
