package text

import (
	"cmp"
	"fmt"
	"strings"

	"terraform-provider-dataload/engine/driver"
)

func (w *writer) route() string {
	route, threads := w.Method.Route, w.table.Read.Threads
	line := route.Reader + " -> Arrow -> " + strings.TrimSpace(route.Product+" "+route.Loader)
	if route.Raw {
		line += ", built-in types undecoded"
	}
	parallel := fmt.Sprintf(", on up to %d threads", threads)
	serial := ", on one thread, since neither read.split_column nor partitions divides the table"
	if w.Method.Writes.Pulled {
		line = "runs inside " + route.Product + ", whose workers move the rows; none passes through this machine"
		parallel = fmt.Sprintf("; up to %d scans at once", threads)
		serial = "; read.threads does nothing without read.split_column"
	}
	switch {
	case threads <= 1:
		return line
	case route.Parallel:
		return line + parallel
	default:
		return line + serial
	}
}

func (w *writer) parts() (lines []string) {
	route := w.Method.Route
	if len(w.table.Partitions) > 0 {
		lines = append(lines, "only the partitions "+list(w.table.Partitions))
	}
	if route.SplitColumn != "" {
		lines = append(lines,
			"a range of "+route.SplitColumn+" for each thread, from its lowest value to its highest, NULLs included")
	}
	if route.Unsynchronized {
		lines = append(lines,
			"they share no snapshot, so a row that moves between two during the load may be missed or read twice")
	}
	return lines
}

// note is one of the source's own lines. Its figure depends on the machine.
func (w *writer) note(note driver.Note) string {
	read := w.table.Read
	tuned := read.FetchRows > 0 || read.MaxBatchMemory != "" || read.LongColumnThreshold != ""
	if !tuned && (note.Usual || w.isRoutine()) {
		return ""
	}
	if w.Method.Exact && note.Figure != "" {
		return note.Figure
	}
	limit := cmp.Or(w.table.Read.MaxBatchMemory, "512 MiB, or half of memory divided by concurrency if that is less")
	return strings.ReplaceAll(note.Text, driver.BufferRule, "max_batch_memory ("+limit+")")
}
