package browsertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tracker/runner/support/testkit"
)

// firefoxPreferences keep a new profile from asking anything of other hosts.
const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
`

// Firefox shows an address until the test ends. Nothing drives it, so the page must report for itself.
func Firefox(t testing.TB, address string) {
	t.Helper()
	program := testkit.Program(t, "firefox-esr")
	profile := t.TempDir()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600); err != nil {
		t.Fatal(err)
	}
	browser := exec.CommandContext(t.Context(), program, "--headless", "--no-remote", "--profile", profile, address)
	browser.Env = append(os.Environ(), "HOME="+profile, "MOZ_CRASHREPORTER_DISABLE=1")
	if err := browser.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = browser.Wait() }) // it was killed
}
