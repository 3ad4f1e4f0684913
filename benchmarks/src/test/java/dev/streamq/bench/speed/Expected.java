package dev.streamq.bench.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Computes a workload's output from the bids themselves, with no parser, broker or engine. */
final class Expected {
  private Expected() {}

  static Tally of(Workload workload) {
    Tally tally = new Tally(workload);
    Dataset data = workload.data();
    if (workload.shape() == Shape.HOP) {
      windows(workload, tally);
      return tally;
    }
    if (workload.shape() == Shape.INTERVAL_JOIN) {
      pairs(data, tally);
      return tally;
    }
    for (int id = 0; id < data.messages(); id++) {
      Bid bid = data.bid(id);
      if (workload.shape() == Shape.COPY) {
        tally.add(data.json(bid));
      } else if (workload.shape() == Shape.RESHAPE) {
        tally.add(
            ("{\"id\":"
                    + id
                    + ",\"auction\":"
                    + bid.auction()
                    + ",\"bidder\":"
                    + bid.bidder()
                    + ",\"euros\":"
                    + bid.price() * 908 / 1000
                    + ",\"channel\":\""
                    + bid.channel()
                    + "\",\"url\":\""
                    + bid.url()
                    + "\",\"dateTime\":"
                    + bid.time()
                    + "}")
                .getBytes(UTF_8));
      } else if (workload.shape() == Shape.EXTRACT) {
        if (bid.auction() % 10 == 0) {
          tally.add(NestedBids.extracted(bid).getBytes(UTF_8));
        }
      } else if (workload.shape() == Shape.DEDUPLICATE ? id % 8 < 4 : bid.auction() % 100 == 0) {
        tally.add(
            ("{\"id\":" + id + ",\"auction\":" + bid.auction() + ",\"price\":" + bid.price() + "}")
                .getBytes(UTF_8));
      }
    }
    return tally;
  }

  /**
   * Each bid counts from the window of its hop on, and is taken out again a window's length later.
   */
  private static void windows(Workload workload, Tally tally) {
    Dataset data = workload.data();
    long[] bids = new long[data.auctions()];
    long[] totals = new long[data.auctions()];
    for (int step = 0; step < data.steps(); step++) {
      count(data, step, 1, bids, totals);
      count(data, step - workload.hopsPerWindow(), -1, bids, totals);
      String until =
          Instant.ofEpochMilli(Dataset.START + (step + 1) * Dataset.HOP_MILLIS).toString();
      for (int auction = 0; auction < bids.length; auction++) {
        if (bids[auction] > 0) {
          tally.add(
              ("{\"until\":\""
                      + until
                      + "\",\"auction\":"
                      + auction
                      + ",\"bids\":"
                      + bids[auction]
                      + ",\"total\":"
                      + totals[auction]
                      + "}")
                  .getBytes(UTF_8));
        }
      }
    }
  }

  private static void pairs(Dataset data, Tally tally) {
    Map<Long, Deque<Bid>> recent = new HashMap<>();
    for (int id = 0; id < data.messages(); id++) {
      Bid bid = data.bid(id);
      Deque<Bid> earlier = recent.computeIfAbsent(bid.auction(), any -> new ArrayDeque<>());
      earlier.removeIf(other -> other.id() < bid.id() - Dataset.STEP);
      for (Bid other : earlier) {
        pair(bid, other, tally);
        pair(other, bid, tally);
      }
      earlier.add(bid);
    }
  }

  private static void pair(Bid bid, Bid other, Tally tally) {
    if (other.time() <= bid.time() && other.time() >= bid.time() - 500) {
      tally.add(("{\"id\":" + bid.id() + ",\"rival\":" + other.id() + "}").getBytes(UTF_8));
    }
  }

  private static void count(Dataset data, int hop, int sign, long[] bids, long[] totals) {
    // Disorder moves a bid into the next hop at most.
    for (long id = Math.max(0, hop - 1L) * Dataset.STEP; id < (hop + 1L) * Dataset.STEP; id++) {
      Bid bid = data.bid(id);
      if ((bid.time() - Dataset.START) / Dataset.HOP_MILLIS == hop) {
        bids[(int) bid.auction()] += sign;
        totals[(int) bid.auction()] += sign * bid.price();
      }
    }
  }
}
