using System.Diagnostics;

namespace Pixweld.Sample;

/// <summary>Repeats work, and returns the median of its times.</summary>
/// <param name="duration">How long to measure, and also how long to warm up first.</param>
/// <param name="leastRepeats">The minimum number of runs, however long they take.</param>
internal sealed class Bench(TimeSpan duration, int leastRepeats)
{
    public static double Median(IEnumerable<TimeSpan> times)
    {
        TimeSpan[] sorted = [.. times.Order()];
        return sorted[sorted.Length / 2].TotalMilliseconds;
    }

    public double Milliseconds(Action work) => Median(Repeat(() =>
    {
        long start = Stopwatch.GetTimestamp();
        work();
        return Stopwatch.GetElapsedTime(start);
    }));

    public List<T> Repeat<T>(Func<T> work)
    {
        // Warm up, so that the JIT optimises the code and the GPU's clocks rise.
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < duration;) work();

        List<T> results = [];
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < duration || results.Count < leastRepeats;)
            results.Add(work());
        return results;
    }
}
