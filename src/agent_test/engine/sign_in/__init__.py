"""The ways to sign in, and the test of whether a sign-in has worked."""
