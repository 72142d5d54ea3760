package master

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestProxiesThatStartTogetherShareOnePair(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "pki")
	var pairs [4]*keyPair
	var starts sync.WaitGroup
	for i := range pairs {
		starts.Go(func() { pairs[i] = must(loadKeyPair(dir, testKeySize)) })
	}
	starts.Wait()
	for _, pair := range pairs {
		if pair.public != pairs[0].public {
			t.Error("the pairs differ")
		}
	}
	if mode := must(os.Stat(filepath.Join(dir, privateKeyFile))).Mode(); mode != 0o600 {
		t.Errorf("the private key's mode is %v", mode)
	}
}

func TestKeyFilesMayComeFromWindowsButMustMatch(t *testing.T) {
	dir := t.TempDir()
	pair, path := must(loadKeyPair(dir, testKeySize)), filepath.Join(dir, publicKeyFile)
	must(0, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(pair.public+"\n", "\n", "\r\n")), 0o600))
	if got := must(loadKeyPair(dir, testKeySize)).public; got != pair.public {
		t.Errorf("it offers %q", got)
	}
	must(0, os.WriteFile(path, []byte(must(loadKeyPair(t.TempDir(), testKeySize)).public), 0o600))
	if _, err := loadKeyPair(dir, testKeySize); err == nil || !strings.Contains(err.Error(), "not the public half") {
		t.Errorf("got %v", err)
	}
}
