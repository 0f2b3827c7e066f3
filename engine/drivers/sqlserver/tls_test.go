package sqlserver

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"terraform-provider-dataload/engine/driver/connect/tlsfiles"
	"terraform-provider-dataload/internal/dev/testenv"
)

// offer is what a server says of encryption in its prelogin reply.
type offer byte

const (
	offersLogin offer = iota
	offersAll
	offersNone
	insists
	// offersStrict starts with TLS, as TDS 8.0 does.
	offersStrict
)

// handshaking carries TLS inside TDS packets until it is done.
type handshaking struct {
	net.Conn
	unread bytes.Buffer
	done   bool
}

func (h *handshaking) Read(buffer []byte) (int, error) {
	if h.done {
		return h.Conn.Read(buffer)
	}
	if h.unread.Len() == 0 {
		_, message, err := readMessage(h.Conn)
		if err != nil {
			return 0, err
		}
		h.unread.Write(message)
	}
	return h.unread.Read(buffer)
}

func (h *handshaking) Write(record []byte) (int, error) {
	if h.done {
		return h.Conn.Write(record)
	}
	_, err := h.Conn.Write(
		append([]byte{packetPrelogin, 1, byte((len(record) + 8) >> 8), byte(len(record) + 8), 0, 0, 0, 0}, record...))
	return len(record), err
}

// rereading reads from elsewhere than it writes.
type rereading struct {
	net.Conn
	reader io.Reader
}

func (r rereading) Read(buffer []byte) (int, error) { return r.reader.Read(buffer) }

// secure returns the connection on which the login and the statements arrive.
func (o offer) secure(socket net.Conn, config *tls.Config) net.Conn {
	if o == offersStrict {
		return tls.Server(socket, config)
	}
	_, _, _ = readMessage(socket)
	if _ = writeMessage(socket, []byte{0x01, 0, 6, 0, 1, 0xFF, byte(o)}); o == offersNone {
		return socket
	}
	carrier := &handshaking{Conn: socket}
	secured := tls.Server(carrier, config)
	_ = secured.Handshake()
	if carrier.done = true; o != offersLogin {
		return secured
	}
	login := make([]byte, 4096)
	size, _ := secured.Read(login)
	return rereading{socket, io.MultiReader(bytes.NewReader(login[:size]), socket)}
}

// link starts a stand-in, which only a tunnel reaches by the URL's name.
func (o offer) link(t *testing.T, kind testenv.ServerCertificate, parameters string) testenv.Link {
	return o.showing(t, testenv.SharedCertificates().Server(kind), parameters)
}

func (o offer) showing(t *testing.T, certificate tls.Certificate, parameters string) testenv.Link {
	s := newFakeServer(t)
	s.on("ProductVersion", textResult([]string{"16"}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MaxVersion: tls.VersionTLS12}
	go func() {
		if socket, err := listener.Accept(); err == nil {
			s.serve(o.secure(socket, config))
		}
	}()
	address := strings.Replace(listener.Addr().String(), "127.0.0.1", testenv.TLSHost, 1)
	return testenv.Link{Driver: Driver{}, URL: "sqlserver://ana@" + address + "/shop?" + parameters}
}

func TestTLSIsReportedAsNegotiated(t *testing.T) {
	const right, trusting = testenv.RightCertificate, "&trustservercertificate=true"
	ca := "&certificate=" + testenv.SharedCertificates().CA
	local := offersAll.link(t, right, "")
	local.URL = strings.Replace(local.URL, testenv.TLSHost, "127.0.0.1", 1)
	local.Want(t, tlsfiles.Unverified)
	offersAll.link(t, right, trusting).Want(t, tlsfiles.Unverified)
	offersAll.link(t, right, ca).Want(t, tlsfiles.HostVerified)
	offersAll.link(t, right, "Encrypt=true"+ca).Want(t, tlsfiles.HostVerified)
	offersAll.link(t, right, "encrypt=true"+ca+trusting).Want(t, tlsfiles.Unverified)
	offersStrict.link(t, right, "encrypt=strict"+ca).Want(t, tlsfiles.HostVerified)
	offersAll.link(t, testenv.OtherHostCertificate, "hostnameincertificate=other.internal"+ca).Want(t,
		tlsfiles.HostVerified)
	offersLogin.link(t, right, "encrypt=false"+trusting).Want(t, loginOnly)
	insists.link(t, right, "encrypt=false"+ca).Want(t, tlsfiles.HostVerified)
	offersNone.link(t, right, "encrypt=disable").Want(t, tlsfiles.NoEncryption)
	offersNone.link(t, right, "encrypt=false").WantExposed(t, "encrypt=true")
}

func TestTLSFailures(t *testing.T) {
	const right = testenv.RightCertificate
	ca := "certificate=" + testenv.SharedCertificates().CA
	offersAll.link(t, testenv.OtherCACertificate, ca).WantError(t, "url", "not from a CA")
	offersAll.link(t, testenv.OtherHostCertificate, ca).WantError(t, "url", "for another host")
	offersAll.link(t, testenv.ExpiredCertificate, ca).WantError(t, "url", "has expired, or")
	offersAll.link(t, right, "trustServerCertificate=false").WantError(t, "url", "not from a CA")
	offersStrict.link(t, right, "encrypt=strict&trustservercertificate=true").WantError(t, "url", "not from a CA")
	offersAll.link(t, right, "certificate=absent.pem").WantError(t, "url", "certificate file cannot be read")
	for _, way := range []string{
		"not from a CA", "certificate=ca.pem", "trustservercertificate=true", "encrypt=disable",
	} {
		offersAll.link(t, right, "").WantError(t, "url", way)
	}
	offersNone.link(t, right, "").WantError(t, "url", "offers no encryption")
}

// selfMade is a certificate that signs itself. Go makes none with a negative serial number, so the number's bytes are
// written in afterwards.
func selfMade(t *testing.T, serial [4]byte, usage x509.ExtKeyUsage) (_ tls.Certificate, path string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(0x7abbccdd), Subject: pkix.Name{CommonName: "SSL_Self_Signed_Fallback"},
		DNSNames: []string{testenv.TLSHost}, NotAfter: time.Now().Add(time.Hour),
		ExtKeyUsage: []x509.ExtKeyUsage{usage},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	der, path = bytes.Replace(der, template.SerialNumber.Bytes(), serial[:], 1), filepath.Join(t.TempDir(), "own.pem")
	must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, path
}

func TestANegativeSerialNumberIsAccepted(t *testing.T) {
	negative, path := selfMade(t, [4]byte{0x8a, 1, 2, 3}, x509.ExtKeyUsageServerAuth)
	offersAll.showing(t, negative, "trustservercertificate=true").Want(t, tlsfiles.Unverified)
	offersAll.showing(t, negative, "certificate="+path).Want(t, tlsfiles.HostVerified)
	offersAll.showing(t, negative, "").WantError(t, "url", "not from a CA")
}

func TestOtherFaultsOfACertificateAreNotBlamedOnTheCA(t *testing.T) {
	padded, _ := selfMade(t, [4]byte{0, 0, 0, 1}, x509.ExtKeyUsageServerAuth)
	offersAll.showing(t, padded, "trustservercertificate=true").WantError(t, "url", "cannot be read")
	forClients, path := selfMade(t, [4]byte{1, 2, 3, 4}, x509.ExtKeyUsageClientAuth)
	offersAll.showing(t, forClients, "certificate="+path).WantError(t, "url", "breaks a rule")
}

func TestTunnelFailures(t *testing.T) {
	testenv.Link{Driver: Driver{}, URL: "sqlserver://ana@db.internal/shop"}.WantTunnelErrorsKept(t)
	testenv.Link{Driver: Driver{}, URL: "sqlserver://ana@db.internal/EXPRESS?database=shop"}.WantError(t, "url",
		"needs its port")
}
