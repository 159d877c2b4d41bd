package dev.tarn.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** A client that sends whatever it is told to, to the test's own server. */
final class RawClient implements AutoCloseable {
  private final Socket socket;
  private final DataInputStream in;

  record Reply(char type, String body) {}

  RawClient(WireServer server) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
    socket.setSoTimeout(120_000);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new java.io.BufferedInputStream(socket.getInputStream()));
  }

  /** Each part is a string, a Short, an Integer or bytes. The type 0 is left out. */
  static byte[] message(char type, Object... parts) {
    ByteBuf bytes = Unpooled.buffer().writeByte(type).writeInt(0);
    for (Object part : parts) {
      if (part instanceof String text) {
        bytes.writeBytes(text.getBytes(UTF_8)).writeByte(0);
      } else if (part instanceof Short number) {
        bytes.writeShort(number);
      } else if (part instanceof Integer number) {
        bytes.writeInt(number);
      } else {
        bytes.writeBytes((byte[]) part);
      }
    }
    return ByteBufUtil.getBytes(
        bytes.setInt(1, bytes.writerIndex() - 1).skipBytes(type == 0 ? 1 : 0));
  }

  static byte[] startup() {
    return message('\0', 3 << 16, "user", "tarn", "");
  }

  RawClient logIn() throws Exception {
    send(startup());
    read();
    String first = "n=,r=nonce";
    send(message('p', "SCRAM-SHA-256", first.length() + 3, ("n,," + first).getBytes(UTF_8)));
    String challenge = read().body().substring(4);
    String[] fields = challenge.split(",", -1);
    PBEKeySpec password =
        new PBEKeySpec(
            WireServer.PASSWORD.toCharArray(),
            Base64.getDecoder().decode(fields[1].substring(2)),
            4096,
            256);
    byte[] key =
        hmac(
            SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(password)
                .getEncoded(),
            "Client Key");
    String last = "c=biws," + fields[0];
    byte[] proof =
        hmac(
            MessageDigest.getInstance("SHA-256").digest(key), first + "," + challenge + "," + last);
    for (int i = 0; i < proof.length; i++) {
      proof[i] ^= key[i];
    }
    send(message('p', (last + ",p=" + Base64.getEncoder().encodeToString(proof)).getBytes(UTF_8)));
    while (read().type() != 'Z') {
      // The settings.
    }
    return this;
  }

  void send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  Reply read() throws IOException {
    char type = (char) in.readUnsignedByte();
    return new Reply(type, new String(in.readNBytes(in.readInt() - 4), UTF_8));
  }

  /** Sends the last bytes, and returns all that comes until the server closes the connection. */
  String finish(byte[] bytes) throws IOException {
    try {
      send(bytes);
      socket.shutdownOutput();
      return new String(in.readAllBytes(), UTF_8);
    } catch (java.net.SocketException reset) {
      return "";
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(UTF_8));
  }
}
