package tlsfiles

import (
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
)

// Advice is one driver's way out of each failure, in whole sentences.
type Advice struct {
	OtherCA, OtherHost, NoTLS, ClientCertificate string
}

// Ways are one driver's settings for each way on from the default, which is TLS with the host verified.
type Ways struct {
	// NameCA is such as "sslrootcert=ca.pem", Unverified "sslmode=require", and Plain "sslmode=disable".
	NameCA, Unverified, Plain string
}

// Advice is for a connection whose URL has no TLS setting. It gives the three ways on, whatever failed.
func (w Ways) Advice(clientCertificate string) Advice {
	ways := "With no TLS setting, a server on another machine must prove who it is. Add one of these to the URL: " +
		w.NameCA + " to name the CA that signed its certificate, " + w.Unverified +
		" to encrypt without verifying, or " +
		w.Plain + " to accept plain text."
	return Advice{
		OtherCA: ways, OtherHost: "Use the host name that is in the certificate. " + ways, NoTLS: ways,
		ClientCertificate: clientCertificate,
	}
}

// Explain returns nil unless err is a failure of TLS with the server at where. It goes by the text,
// which is all that some libraries keep.
func (a Advice) Explain(where string, err error) *driver.Error {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
	}
	failure := &driver.Error{Attribute: "url", What: "Cannot secure the connection to " + where, Cause: err}
	switch {
	case says("x509: certificate has expired"):
		failure.Why = "The server's certificate has expired, or is not valid yet."
		failure.Fix = "Have it renewed, and check this machine's clock."
	case says("x509: certificate is valid for", "x509: certificate is not valid for any", "any IP SANs",
		"legacy Common Name"):
		failure.Why, failure.Fix = "The server's certificate is for another host.", a.OtherHost
	case says("x509: ") && says("unknown authority", "is not trusted", "system roots"):
		failure.Why, failure.Fix = "The server's certificate is not from a CA that this connection trusts.", a.OtherCA
	case says("failed to parse certificate"):
		failure.Why = "The server's certificate cannot be read, even to encrypt without verifying."
		failure.Fix = "Have the server given a new one."
	case says("x509: "):
		failure.Why = "The server's certificate, or one in its chain, breaks a rule of verification."
		failure.Fix = "Have it issued again without the fault that the cause names."
	case says("remote error: tls: ") && says("certificate"):
		failure.Why, failure.Fix = "The server refused the client certificate, or wants one.", a.ClientCertificate
	case says("server refused TLS", "server does not support TLS", "server does not support encryption"):
		failure.Why, failure.Fix = "The server offers no encryption.", a.NoTLS
	case says("tls: "):
		failure.Why = "The TLS handshake failed."
		failure.Fix = "Check the port, that the server offers TLS 1.2 or later, and its log."
	default:
		return nil
	}
	return failure
}
