"""Chromium command-line flags for the tests."""

# Chromium reads only the last --disable-features flag, so ours must repeat Playwright's list.
_PLAYWRIGHT_DISABLED_FEATURES = [
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "TcpPortRandomizationWin",
    "ThirdPartyStoragePartitioning",
    "msEdgeUpdateLaunchServicesPreferredVersion",
    "msForceBrowserSignIn",
]
# Even when headless, each new context loads two address bar pages, at over 1 s of CPU time.
_OMNIBOX_FEATURES = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup"]

DISABLE_FEATURES_FLAG = "--disable-features=" + ",".join(
    _PLAYWRIGHT_DISABLED_FEATURES + _OMNIBOX_FEATURES
)
