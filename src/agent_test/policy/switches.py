"""Chromium's switches that block the connections which the firewall cannot intercept.

The run's browsers, Electron apps and every generated test start with them.
"""

_BLOCKING_FEATURES = (
    # Speculation rules are fetched by the browser itself. None gets a turn, whether its rule came
    # by header or by script, and a prerender waits for its prefetch.
    "PrefetchSchedulerTesting:kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0"
    "/kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0",
    # WebTransport ignores --disable-quic. No packet fits in one byte, and it gives up at once.
    "LowerQuicMaxPacketSize:mtu/1",
    "ExtendQuicHandshakeTimeout:QuicHandshakeTimeout/1ms",
)


def blocking_switches(*features: str) -> list[str]:
    """Returns the switches that block prefetching, QUIC and WebRTC.

    `features` are others to enable, since only the last `--enable-features` counts.
    """
    # That also undoes Playwright's, which names the feature that it takes screenshots with.
    enabled = ("CDPScreenshotNewSurface", *_BLOCKING_FEATURES, *features)
    return [
        f"--enable-features={','.join(enabled)}",
        "--disable-quic",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the headless shell's name
    ]
