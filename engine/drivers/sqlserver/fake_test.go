package sqlserver

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"terraform-provider-dataload/engine/driver"
)

// Packet types, tokens and statuses, from [MS-TDS].
const (
	packetBatch     = 0x01
	packetReply     = 0x04
	packetAttention = 0x06
	packetBulk      = 0x07
	packetLogin     = 0x10
	packetPrelogin  = 0x12

	tokenColumns  = 0x81
	tokenError    = 0xAA
	tokenLoginAck = 0xAD
	tokenRow      = 0xD1
	tokenDone     = 0xFD

	doneError     = 0x02
	doneCount     = 0x10
	doneAttention = 0x20
)

// null stands for NULL among a row's cells, which are otherwise text or bytes in hexadecimal.
const null = "NULL"

var little = binary.LittleEndian

// fakeServer speaks enough TDS on loopback for the real library. It runs no SQL: it keeps what it is sent,
// and answers from rules. Every table that it is asked about has the same columns. The test fails if a
// statement does not parse.
type fakeServer struct {
	t       *testing.T
	address string

	mutex sync.Mutex
	table []column
	rules []rule
	// loginError refuses logins, dropped rows are left out of a copy's count, and stall stops reading copies.
	loginError int32
	dropped    int
	stall      bool

	logins     int
	statements []received
	copied     [][]string
}

// rule answers the statements that hold a text. A nil reply hangs up, and an empty one is silence.
type rule struct {
	holds string
	reply []byte
}

// received is a statement and the connection that it came on, counted from 1.
type received struct {
	conn int
	text string
}

func newFakeServer(t *testing.T, table ...column) *fakeServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	s := &fakeServer{t: t, address: listener.Addr().String(), table: table}
	t.Cleanup(func() { wantTSQL(t, texts(s.sent(""))) })
	s.on("sp_getapplock", textResult([]string{"0"}))
	s.on("ROWCOUNT_BIG", textResult([]string{"7"}))
	s.on("sys.dm_tran_locks", textResult())
	s.on("@@SERVERNAME, @@SPID", textResult([]string{"db1", "61"}))
	s.on("sys.masked_columns", textResult())
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(socket)
		}
	}()
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *fakeServer) open() *database {
	opened, err := Driver{}.Open(driver.Config{
		URL: "mssql://loader@" + s.address + "/shop?encrypt=disable", Password: "hunter2",
	})
	must(s.t, err)
	return opened.(*database)
}

func (s *fakeServer) with(work func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	work()
}

// on adds a rule that wins over the earlier ones.
func (s *fakeServer) on(holds string, reply []byte) {
	s.with(func() { s.rules = slices.Insert(s.rules, 0, rule{holds, reply}) })
}

// sent returns the statements that hold a text.
func (s *fakeServer) sent(holds string) (statements []received) {
	s.with(func() {
		statements = slices.DeleteFunc(slices.Clone(s.statements), func(r received) bool {
			return !strings.Contains(r.text, holds)
		})
	})
	return statements
}

func (s *fakeServer) rows() (rows [][]string) {
	s.with(func() { rows = slices.Clone(s.copied) })
	return rows
}

func (s *fakeServer) serve(socket net.Conn) {
	defer func() { _ = socket.Close() }()
	for id := 0; ; {
		kind, message, err := readMessage(socket)
		if err != nil {
			return
		}
		var reply []byte
		stalls := false
		s.with(func() {
			if kind == packetLogin {
				s.logins++
				id = s.logins
			}
			reply = s.answer(id, kind, message)
			stalls = s.stall && bytes.Contains(message, encodeUTF16("INSERT BULK"))
		})
		if reply == nil || writeMessage(socket, reply) != nil {
			return
		}
		if stalls {
			<-s.t.Context().Done()
			return
		}
	}
}

func (s *fakeServer) answer(id int, kind byte, message []byte) []byte {
	switch kind {
	case packetPrelogin:
		// One option, encryption, which is not supported.
		return []byte{0x01, 0, 6, 0, 1, 0xFF, 0x02}
	case packetLogin:
		if s.loginError != 0 {
			return failure(s.loginError, "Login failed.")
		}
		return append([]byte{tokenLoginAck, 10, 0, 1, 0x74, 0, 0, 4, 0, 16, 0, 0, 0}, done(0, 0)...)
	case packetAttention:
		return done(doneAttention, 0)
	case packetBulk:
		rows, err := decodeCopy(message)
		if err != nil {
			return failure(4804, err.Error())
		}
		s.copied = append(s.copied, rows...)
		return done(doneCount, len(rows)-s.dropped)
	case packetBatch:
		statement := decodeUTF16(message[little.Uint32(message):])
		s.statements = append(s.statements, received{id, statement})
		return s.answerStatement(statement)
	}
	return nil
}

func (s *fakeServer) answerStatement(statement string) []byte {
	if at := slices.IndexFunc(s.rules, func(r rule) bool { return strings.Contains(statement, r.holds) }); at >= 0 {
		return s.rules[at].reply
	}
	switch {
	case strings.HasSuffix(statement, " SET FMTONLY OFF"):
		return result(s.table)
	case strings.Contains(statement, "FROM sys.columns c"):
		return textResult(catalogRows(s.table)...)
	}
	return done(0, 0)
}

func catalogRows(table []column) (rows [][]string) {
	orNull := func(present bool, value any) string {
		if present {
			return fmt.Sprint(value)
		}
		return null
	}
	for _, c := range table {
		base := strings.Replace(c.base, "rowversion", "timestamp", 1)
		rows = append(rows, []string{
			c.name, base, fmt.Sprint(wireLength(c)), fmt.Sprint(c.precision), fmt.Sprint(c.scale),
			orNull(c.collation != "", c.collation),
			fmt.Sprint(c.nullable), fmt.Sprint(c.identity), fmt.Sprint(c.computed), fmt.Sprint(c.defaulted),
			orNull(c.encrypted, 1),
			orNull(c.indexed, map[bool]int{true: 1, false: 2}[c.clustered]), orNull(c.keyPlace > 0, c.keyPlace),
			fmt.Sprint(!c.forbidden),
			fmt.Sprint(c.codePage), fmt.Sprint(c.codePage),
		})
	}
	return rows
}

func readMessage(socket net.Conn) (kind byte, message []byte, err error) {
	for {
		header := make([]byte, 8)
		if _, err := io.ReadFull(socket, header); err != nil {
			return 0, nil, err
		}
		body := make([]byte, binary.BigEndian.Uint16(header[2:])-8)
		_, err := io.ReadFull(socket, body)
		if message = append(message, body...); err != nil || header[1]&1 != 0 {
			return header[0], message, err
		}
	}
}

func writeMessage(socket net.Conn, message []byte) error {
	for len(message) > 0 {
		size := min(len(message), 4000)
		header := []byte{packetReply, 0, byte((size + 8) >> 8), byte(size + 8), 0, 0, 0, 0}
		if size == len(message) {
			header[1] = 1
		}
		if _, err := socket.Write(append(header, message[:size]...)); err != nil {
			return err
		}
		message = message[size:]
	}
	return nil
}

func encodeUTF16(text string) (encoded []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = little.AppendUint16(encoded, unit)
	}
	return encoded
}

func decodeUTF16(encoded []byte) string {
	codes := make([]uint16, len(encoded)/2)
	for i := range codes {
		codes[i] = little.Uint16(encoded[2*i:])
	}
	return string(utf16.Decode(codes))
}

func hexUTF16(text string) string { return hex.EncodeToString(encodeUTF16(text)) }

func done(status uint16, rows int) []byte {
	return little.AppendUint64(append(little.AppendUint16([]byte{tokenDone}, status), 0, 0), uint64(rows))
}

func failure(number int32, message string) []byte {
	body := append(little.AppendUint32(nil, uint32(number)), 1, 16)
	body = append(append(little.AppendUint16(body, uint16(units(message))), encodeUTF16(message)...), 0, 0, 1, 0, 0, 0)
	return slices.Concat(little.AppendUint16([]byte{tokenError}, uint16(len(body))), body, done(doneError, 0))
}

// textResult has only nvarchar columns.
func textResult(rows ...[]string) []byte {
	columns, encoded := []column{declared("v", "nvarchar(max)")}, make([][]string, len(rows))
	for i, row := range rows {
		columns = slices.Repeat(columns[:1], len(row))
		for _, cell := range row {
			if cell != null {
				cell = hexUTF16(cell)
			}
			encoded[i] = append(encoded[i], cell)
		}
	}
	return result(columns, encoded...)
}

func result(columns []column, rows ...[]string) []byte {
	reply := little.AppendUint16([]byte{tokenColumns}, uint16(len(columns)))
	for _, c := range columns {
		reply = slices.Concat(reply, []byte{0, 0, 0, 0, 1, 0}, typeInfo(c), []byte{byte(units(c.name))},
			encodeUTF16(c.name))
	}
	for _, row := range rows {
		reply = append(reply, tokenRow)
		for i, cell := range row {
			reply = appendCell(reply, typeInfo(columns[i]), cell)
		}
	}
	return append(reply, done(doneCount, len(rows))...)
}
