package dev.tarn.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;

/** A request sent byte by byte, for what an HTTP library would not send or would not pause in. */
public final class RawRequest implements AutoCloseable {
  private final Socket socket;

  /** Sends a request's line and headers, with the admin's password. */
  public RawRequest(TestServer to, String line, String... headers) throws IOException {
    URI url = to.server.url();
    socket = new Socket(url.getHost(), url.getPort());
    socket.setSoTimeout(60_000);
    String authorization = "Authorization: " + TestServer.basic("tarn", TestServer.PASSWORD);
    send(
        String.join(
            "\r\n",
            line,
            authorization,
            "Connection: close",
            String.join("\r\n", headers),
            "\r\n"));
  }

  /** Starts a post, and returns once its endpoint is waiting for the body. */
  public static RawRequest startPost(TestServer to, String path, int length) throws IOException {
    RawRequest post =
        new RawRequest(
            to,
            "POST " + path + " HTTP/1.1",
            "Host: localhost",
            "Expect: 100-continue",
            "Content-Length: " + length);
    String goAhead = "HTTP/1.1 100 Continue\r\n\r\n";
    assertThat(post.socket.getInputStream().readNBytes(goAhead.length()))
        .asString(StandardCharsets.UTF_8)
        .isEqualTo(goAhead);
    return post;
  }

  public void send(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
  }

  public void stopSending() throws IOException {
    socket.shutdownOutput();
  }

  public String response() throws IOException {
    return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
