package reports

import (
	"bytes"
	"testing"
)

func TestLayoutKeepsFlatRecordsOnOneLine(t *testing.T) {
	compact := `{"a":[{"b":"\\\"{,:[\\","c":[],"d":-1e-7},[1,null],{"e":{"f":true}},{}],"g":["é` + "\x7f\u202e" + `"]}` + "\n"
	want := `{
  "a": [
    {"b": "\\\"{,:[\\", "c": [], "d": -1e-7},
    [1, null],
    {
      "e": {
        "f": true
      }
    },
    {}
  ],
  "g": [
    "é\u007f\u202e"
  ]
}
`
	var out bytes.Buffer
	if _, err := (layout{&out}).Write([]byte(compact)); err != nil || out.String() != want {
		t.Errorf("got %s, %v", &out, err)
	}
}
