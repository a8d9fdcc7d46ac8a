package reports

import (
	"bytes"
	"encoding/xml"

	"github.com/truedigits/truedigits/verify"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit has a test case for the proof and one for each gate. What could not
// be proved or decided is an error, never a pass.
func writeJUnit(out *bytes.Buffer, d *document, options Options) error {
	var text bytes.Buffer
	if err := writeText(&text, d, Options{All: options.All}); err != nil {
		return err
	}
	suite := junitSuite{Name: printable("truedigits " + d.title()), Output: text.String()}
	add := func(name string, verdict verify.Verdict, detail string) {
		detail = printable(detail)
		c := junitCase{Class: suite.Name, Name: printable(name)}
		switch verdict {
		case verify.Pass:
			c.Output = detail
		case verify.Fail:
			c.Failure = &junitProblem{detail, detail}
			suite.Failures++
		default:
			c.Error = &junitProblem{detail, detail}
			suite.Errors++
		}
		suite.Cases = append(suite.Cases, c)
		suite.Tests++
	}
	proved := verify.Undecided
	if d.proof.Certified {
		proved = verify.Pass
	}
	add("reference is proved", proved, d.reference()[0].text)
	for _, g := range d.head.Gates {
		add(gateName(g), g.Verdict, g.Detail)
	}
	body, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	out.WriteString(xml.Header + string(body) + "\n")
	return err
}
