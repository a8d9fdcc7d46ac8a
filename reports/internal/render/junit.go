package render

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     int         `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    int           `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit has a test case for the proof, each verdict and each gate. What could not
// be proved or decided is an error, never a pass. Some readers require a time; it
// is 0, since findings hold no timings and the same findings give the same report.
func JUnit(out *bytes.Buffer, d *doc.Document, options Options) error {
	var text bytes.Buffer
	if err := Text(&text, d, Options{All: options.All}); err != nil {
		return err
	}
	suite := junitSuite{Name: words.Printable("truedigits " + d.Title()), Output: text.String()}
	// CI servers cut a classname at its dots, into package and class.
	class := strings.ReplaceAll(suite.Name, ".", "_")
	add := func(name string, verdict verify.Verdict, detail string) {
		detail = words.Printable(detail)
		c := junitCase{Class: class, Name: words.Printable(name)}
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
	if d.Proof.Certified {
		proved = verify.Pass
	}
	add("reference is proved", proved, d.Reference()[0].Text)
	for _, j := range d.Judgements { // only gates fail a run, so a verdict is told in its case's name
		add(fmt.Sprintf("%s is judged: %s", j.Route, j.Kind), verify.Pass, j.Summary)
	}
	for _, g := range d.Head.Gates {
		add(doc.GateName(g), g.Verdict, g.Detail)
	}
	body, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	out.WriteString(xml.Header + string(body) + "\n")
	return err
}
